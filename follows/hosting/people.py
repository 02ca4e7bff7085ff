"""A host's people and things, by its own ids. All of this runs inside the site's app context."""

from functools import lru_cache
from numbers import Integral

from msgspec import UNSET

from follows.accounts import external_ids, scopes
from follows.accounts.callers import Actor, Caller
from follows.accounts.users import LONGEST_NAME
from follows.common import text
from follows.common.logs import log
from follows.db.records import PERSON, Profile, Side, Window
from follows.errors import Invalid, NotFound, no_such_user
from follows.graph import audiences, deletion, following
from follows.graph.audiences import Audience
from follows.hosting.records import HostId, Person, Thing
from follows.provisioning import upserts
from follows.provisioning.wanted import Wanted
from follows.store import reads

PAGE = 5000

_HOST = Caller(
    service=True,
    key_name="of the host app",
    allowed=scopes.needs_met_by((*scopes.DEFAULT, "staff")),
)


def external_id_of(given: object) -> str:
    """The id as text. What is no id is refused, or all who lack one would share an account."""
    is_number = isinstance(given, Integral) and not isinstance(given, bool)
    # Text, a UUID and the like say how they are written. None, a tuple and a method do not.
    is_text = type(given).__str__ is not object.__str__ and not isinstance(given, bytes)
    if not (is_number or is_text):
        raise _no_id(given)
    return str(given)


def find(external_id: HostId) -> Profile | None:
    owners = external_ids.owner_ids([external_id_of(external_id)])
    return reads.stored_profile(*owners.values()) if owners else None


def put(who: Person | Thing) -> Profile:
    """It is called on every page, so it only reads unless something has changed."""
    wanted = _wanted(who)
    done = upserts.put_if_changed(_HOST, wanted)
    for warning in done.warnings:
        _warn_once(wanted.external_id, warning)
    return done.user


def find_or_put(who: Person | Thing | HostId) -> Profile | None:
    return put(who) if isinstance(who, Person | Thing) else find(who)


def follow(follower: Person | HostId, followee: Person | Thing | HostId) -> following.Outcome:
    one, other = find_or_put(follower), find_or_put(followee)
    if one is None or other is None:
        raise no_such_user()
    return following.follow(Actor(one.id, limited=False), other.id)


def delete(external_id: HostId) -> bool:
    if (user := find(external_id)) is None:
        return False
    if user.role != "user":
        # A service cannot delete a moderator or an admin.
        upserts.put_all(_HOST, [Wanted(external_id_of(external_id), role="user")])
    try:
        deletion.delete_account(_HOST, user.id)
    except NotFound:
        # Another call has deleted them meanwhile.
        return False
    return True


def id_page(
    external_id: HostId, side: Side, only: Audience, cursor: int | None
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


def _wanted(who: Person | Thing) -> Wanted:
    """Values are made text here, since a host may pass lazy translations or a template's values."""
    external_id = external_id_of(who.id)
    if external_id == "None" and isinstance(who, Person):
        raise _no_id(who.id)
    name = text.one_line("" if who.name is None else str(who.name))
    is_nameless = text.is_blank(text.cut(name, LONGEST_NAME))
    wanted = Wanted(
        external_id,
        name="User" if is_nameless else name,
        bio=None if who.bio is None else str(who.bio),
        portrait_url=None if who.portrait_url is UNSET else str(who.portrait_url or ""),
        url=None if who.url is UNSET else str(who.url or ""),
        editable=who.editable,
        warnings=('The name is blank, so "User" is shown.',) if is_nameless else (),
    )
    if isinstance(who, Thing):
        return wanted._replace(kind=str(who.kind))
    return wanted._replace(
        kind=PERSON,
        handle=None if who.handle is None else str(who.handle),
        private=None if who.private is None else bool(who.private),
        suspended=None if who.suspended is None else bool(who.suspended),
        # A service cannot suspend a moderator or an admin.
        role="user" if who.suspended else who.role,
    )


def _no_id(given: object) -> Invalid:
    message = (
        f"{given!r:.60} is not an id. Give text, a whole number or a UUID. "
        "For a visitor, `identify` returns None and not a Person."
    )
    return Invalid("id", "invalid", message)


@lru_cache(10_000)
def _warn_once(external_id: str, warning: str) -> None:
    """The cache keeps a process from repeating it on every page that shows this user."""
    log.warning("The host's user %r: %s", external_id, warning)
