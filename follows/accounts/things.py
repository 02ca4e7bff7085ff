"""Things, such as topics: rows of `users` that can only be followed."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select

from follows.accounts import callers, portraits, users
from follows.accounts.callers import Caller
from follows.db import audit, planner
from follows.db.connection import sql
from follows.db.models import User
from follows.db.records import PERSON, Profile
from follows.errors import Forbidden
from follows.store.transaction import Transaction, transactional

MOST_KINDS_SHOWN = 12

# What a thing's fields are called, where that differs from their columns.
_FIELD_NAMES = {
    "bio": "description",
    "portrait": "picture",
    "portrait_url": "picture",
    "portrait_version": "picture",
    "hide_lists": "hidden followers",
}
_EDITED = ("name", "bio", "portrait_url", "portrait_version", "unlisted", "hide_lists", "url")

_NEXT_KIND = (
    select(User.kind)
    .where(User.kind > bindparam("after"), planner.is_active())
    .order_by(User.kind, User.id)
    .limit(1)
)


@transactional
def create(
    tx: Transaction, admin: Caller, new: users.NewUser, picture: bytes | None = None
) -> Profile:
    callers.require_admin(admin)
    if new.kind == PERSON:
        raise Forbidden("forbidden", "An admin makes only things. A person needs a service key.")
    thing = users.add(tx, new)
    if picture:
        portraits.store(tx, thing, picture)
    audit.append(tx, admin.author, "create-thing", "", user_id=thing.id, detail=thing.kind)
    return thing


def name_of_kind(kind: str) -> str:
    return kind.replace("-", " ").replace("_", " ")


def in_words(fields: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(_FIELD_NAMES.get(field, field) for field in fields))


def what_changed(before: Profile, after: Profile) -> str:
    """Says what an edit changed, for the audit log. It is empty if nothing did."""
    changed = in_words(name for name in _EDITED if getattr(before, name) != getattr(after, name))
    return changed if before.name == after.name else f"{changed} (it was “{before.name[:100]}”)"


def kinds() -> list[str]:
    """The kinds of the active things. A kind costs one look-up, however many things it has."""
    found: list[str] = []
    kind = ""
    while len(found) < MOST_KINDS_SHOWN and (kind := sql.scalar(_NEXT_KIND, after=kind)):
        if kind != PERSON:
            found.append(kind)
    return found
