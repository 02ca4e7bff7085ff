"""Things, such as topics: rows of `users` that can only be followed."""

from sqlalchemy import bindparam, func, select

from follows.accounts import callers, users
from follows.accounts.callers import Caller
from follows.db import audit, planner
from follows.db.connection import sql
from follows.db.models import User
from follows.db.records import PERSON, Profile
from follows.errors import Forbidden
from follows.store.transaction import Transaction, transactional

MOST_KINDS_SHOWN = 12

_NEXT_KIND = select(func.min(User.kind)).where(User.kind > bindparam("after"))
_IN_USE = select(User.id).where(User.kind == bindparam("wanted"), planner.is_active()).limit(1)


@transactional
def create(tx: Transaction, admin: Caller, new: users.NewUser) -> Profile:
    callers.require_admin(admin)
    if new.kind == PERSON:
        raise Forbidden("forbidden", "An admin makes only things. A person needs a service key.")
    thing = users.add(tx, new)
    audit.append(tx, admin.author, "create-thing", "", user_id=thing.id, detail=thing.kind)
    return thing


def kinds() -> list[str]:
    """The kinds of the active things. A kind costs two look-ups, however many things it has."""
    found: list[str] = []
    kind = ""
    while len(found) < MOST_KINDS_SHOWN and (kind := sql.scalar(_NEXT_KIND, after=kind)):
        if kind != PERSON and sql.first(_IN_USE, wanted=kind):
            found.append(kind)
    return found
