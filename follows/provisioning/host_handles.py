"""Giving users the handles that their host names for them.

Where the host owns the accounts, its word holds: the handle is taken from whoever showed it, who
must have been renamed there. Elsewhere it is a wish, which waits until the handle is free.
"""

from sqlalchemy import bindparam, select, union_all

from follows.accounts import handles, host_fields, users, withheld
from follows.accounts.callers import Caller
from follows.accounts.handles import Handle
from follows.accounts.withheld import Withheld
from follows.common import text
from follows.db.connection import Reader
from follows.db.models import User
from follows.db.records import Profile
from follows.settings import current_settings
from follows.store.transaction import Transaction

_IS_SHOWN_PLAIN = (User.handle == bindparam("wanted")) & User.handle_spelling.is_(None)
_SHOWN_BY = union_all(
    select(User.id).where(User.handle_spelling == bindparam("wanted")),
    select(User.id).where(_IS_SHOWN_PLAIN),
)
_SIGNED_UP_HERE = select(User.id).where(_IS_SHOWN_PLAIN, User.external_id.is_(None))


def is_due(reader: Reader, user: Profile, wish: str, held: Withheld) -> bool:
    """Whether the host's handle should be applied to a user who shows another."""
    spelling = handles.as_spelled(wish)
    if any(held.matches("handle", form) for form in (spelling, handles.normalised(wish))):
        return False
    if not held.matches("wish", wish):
        return True
    # A wish that failed takes the handle from nobody. Otherwise two users for whom the host names
    # the same one would take it from each other on every page.
    return not held.has("handle") and spelling is not None and _is_open(reader, spelling, user.id)


def choose(tx: Transaction, service: Caller, wish: str, name: str, user_id: int | None) -> Handle:
    """The host's spelling if it can be had, and a free plain handle like it."""
    spelling, plain = handles.as_spelled(wish), handles.normalised(wish)
    if plain and plain == spelling and handles.is_free(tx, plain, user_id):
        return Handle(plain)
    if spelling and current_settings().sign_in_url:
        _take_from_others(tx, service, spelling, user_id)
    if spelling and not _is_open(tx, spelling, user_id):
        spelling = None
    if not (plain and handles.is_free(tx, plain, user_id)):
        plain = handles.derived(tx, wish if text.words(wish) else name, user_id)
    return Handle(plain, None if spelling == plain else spelling)


def note_wish(tx: Transaction, user: Profile, wish: str) -> None:
    """Remembers a wish that was not met, so that repeating it writes nothing."""
    withheld.keep(tx, user.id, "wish", None if is_met(user, wish) else wish)


def is_met(user: Profile, wish: str) -> bool:
    return user.handle == wish.removeprefix("@")


def is_the_hosts(user: Profile) -> bool:
    """False if the handle that the user shows is known to differ from theirs at the host."""
    sent, held = host_fields.sent(user), Withheld(user.id)
    was_made_here = bool(sent) and "handle" not in sent
    return not (was_made_here or held.has("wish") or held.has("handle"))


def _is_open(reader: Reader, spelling: str, user_id: int | None) -> bool:
    if set(reader.column(_SHOWN_BY, wanted=spelling)) - {user_id}:
        return False
    plain = handles.normalised(spelling)
    if current_settings().sign_in_url or plain is None:
        return True
    # A host's `Ivy` must not pass for an `ivy` who signed up here, or who has just left.
    is_anothers = reader.first(_SIGNED_UP_HERE, wanted=plain) is not None
    return not (is_anothers or handles.is_held(reader, plain, user_id))


def _take_from_others(tx: Transaction, service: Caller, spelling: str, user_id: int | None) -> None:
    others = set(tx.column(_SHOWN_BY, wanted=spelling)) - {user_id}
    tx.lock(*others)
    for other in (tx.users[other_id] for other_id in others):
        if other.handle == spelling and (other.role == "user" or service.may("staff")):
            # With no user's id, the handle that they have now does not count as free.
            users.rename(tx, other, None, Handle(handles.derived(tx, spelling)))
            withheld.keep(tx, other.id, "wish", spelling)
