"""A host's people and things, by its own ids. All of this runs inside the site's app context."""

from dataclasses import KW_ONLY, dataclass

from msgspec import UNSET, UnsetType

from follows.accounts import roles, scopes, users
from follows.accounts.callers import Actor, Caller
from follows.common import text
from follows.db import audit, site
from follows.db.records import PERSON, RANK, Profile, Role, Side, Window
from follows.errors import Invalid, NotFound, no_such_user
from follows.graph import audiences, deletion, following
from follows.graph.audiences import Audience
from follows.provisioning import upserts
from follows.store import reads
from follows.store.transaction import Transaction, transactional

PAGE = 5000

_HOST = Caller(
    service=True,
    key_name="of the host app",
    allowed=scopes.needs_met_by((*scopes.DEFAULT, "staff")),
)
_AUTHOR = audit.Author(None, "host app")


@dataclass(frozen=True)
class Person:
    """What is left out stays as it is. For whoever is signed in, no `role` means none."""

    id: str | int
    name: str
    handle: str | None = None
    portrait_url: str | UnsetType | None = UNSET
    _: KW_ONLY
    bio: str | None = None
    private: bool | None = None
    suspended: bool | None = None
    role: Role | None = None


@dataclass(frozen=True)
class Thing:
    id: str | int
    name: str
    kind: str = "topic"
    portrait_url: str | UnsetType | None = UNSET
    _: KW_ONLY
    bio: str | None = None


def find(external_id: str) -> Profile | None:
    user_id = users.ids_by_external_id([external_id]).get(external_id)
    return None if user_id is None else reads.stored_profile(user_id)


def put(who: Person | Thing) -> Profile:
    """It is called on every page, so it only reads unless something has changed."""
    wanted, role = _wanted(who), who.role if isinstance(who, Person) else None
    if role not in (None, *RANK):
        raise Invalid("role", "invalid", f"A role is user, moderator or admin, not {role!r}.")
    user = find(wanted.external_id)
    if user and wanted.suspended and user.role != "user":
        user = _set_role(user.id, "user")
    if user is None or not upserts.is_in_step(user, wanted):
        user = upserts.put(_HOST, wanted).user
    return _set_role(user.id, role) if role not in (None, user.role) and user.active else user


def find_or_put(who: Person | Thing | str | int) -> Profile | None:
    return put(who) if isinstance(who, Person | Thing) else find(str(who))


def follow(follower: Person | str | int, followee: Person | Thing | str | int) -> following.Outcome:
    one, other = find_or_put(follower), find_or_put(followee)
    if one is None or other is None:
        raise no_such_user()
    return following.follow(Actor(one.id, limited=False), other.id)


def delete(external_id: str) -> bool:
    if (user := find(external_id)) is None:
        return False
    _set_role(user.id, "user")
    deletion.delete_account(_HOST, user.id)
    return True


def id_page(
    external_id: str, side: Side, only: Audience, cursor: int | None
) -> tuple[list[str], int | None]:
    """External ids, and the cursor to go on from. Someone who is not there has none."""
    user = find(external_id)
    try:
        page = audiences.ids(
            _HOST, user.id if user else -1, side, Window(PAGE, cursor), only, counted=False
        )
    except NotFound:
        return [], None
    return [one for one in page.external_ids or () if one is not None], page.next_cursor


def _wanted(who: Person | Thing) -> upserts.Wanted:
    """The host's limits on text may be wider than ours, and that must not break its pages."""
    name = text.cut(text.one_line(who.name or ""), users.LONGEST_NAME).strip()
    wanted = upserts.Wanted(
        str(who.id),
        name="User" if text.is_blank(name) else name,
        bio=who.bio and text.cut(who.bio, users.LONGEST_BIO),
        portrait_url=None if who.portrait_url is UNSET else who.portrait_url or "",
    )
    if isinstance(who, Thing):
        return wanted._replace(kind=who.kind)
    return wanted._replace(
        kind=PERSON, handle=who.handle, private=who.private, suspended=who.suspended
    )


@transactional
def _set_role(tx: Transaction, user_id: int, role: Role) -> Profile:
    """The host can always name another admin, so here the last one may go."""
    site.take_turn(tx)
    user = tx.user(user_id)
    roles.grant(tx, _AUTHOR, user, role, "", keep_an_admin=False)
    return user
