import re
import secrets
import unicodedata

from sqlalchemy import bindparam, delete, insert, select

from follows.common import clock, text
from follows.db.connection import Connection, Reader, sql
from follows.db.models import HeldHandle, User
from follows.errors import Invalid
from follows.i18n import _

LONGEST = 30
HELD_SECONDS = 30 * clock.DAY

_VALID = re.compile(f"[a-zA-Z0-9_]{{1,{LONGEST}}}")
OWNER = select(User.id).where(User.handle == bindparam("wanted"))
_THIS = HeldHandle.handle == bindparam("wanted")
_HOLD = select(HeldHandle.user_id, HeldHandle.cleared).where(
    _THIS, HeldHandle.expires_at > bindparam("now")
)
_LAST_OWNER = select(User.id).join(HeldHandle, HeldHandle.user_id == User.id).where(_THIS)
_MOVED = _LAST_OWNER.where(
    ~HeldHandle.cleared, HeldHandle.expires_at > bindparam("now"), User.status == "active"
)
# It outlasts the hold, or an owner who was away for a month would be locked out.
_CLEARED_FROM = _LAST_OWNER.where(HeldHandle.cleared, User.status != "deleted")


def normalised(typed: str) -> str | None:
    """The stored form of what someone typed, or None if it cannot be a handle."""
    # A pasted handle may bring invisible marks with it, and some keyboards type wide letters.
    plain = unicodedata.normalize("NFKC", typed)
    seen = "".join(c for c in plain if unicodedata.category(c) not in ("Cf", "Mn"))
    handle = seen.strip().removeprefix("@")
    return handle.lower() if _VALID.fullmatch(handle) else None


def owner_id(typed: str, reader: Reader = sql) -> int | None:
    handle = normalised(typed)
    return reader.scalar(OWNER, wanted=handle) if handle else None


def moved_to(typed: str, reader: Reader = sql) -> int | None:
    """The active user who gave this handle up by their own choice, for as long as it is held."""
    handle = normalised(typed)
    return reader.scalar(_MOVED, wanted=handle, now=clock.now()) if handle else None


def signing_in(typed: str, reader: Reader = sql) -> int | None:
    """Its owner, or else the user from whom a moderator cleared it, who may know no other."""
    if (owner := owner_id(typed, reader)) is not None:
        return owner
    handle = normalised(typed)
    return reader.scalar(_CLEARED_FROM, wanted=handle) if handle else None


def stem(name: str) -> str:
    """A valid handle like the name, which may be taken."""
    return "_".join(text.words(name))[:LONGEST].strip("_") or "user"


def with_suffix(handle: str, suffix: object) -> str:
    ending = f"_{suffix}"
    return handle[: LONGEST - len(ending)] + ending


def derived(reader: Reader, name: str, user_id: int | None = None) -> str:
    handle = base = stem(name)
    tries = 1
    while not _is_free(reader, handle, user_id):
        tries += 1
        # Counting on would be slow for the thousandth John.
        handle = with_suffix(
            base, tries if tries < 5 else secrets.randbelow(10 ** min(tries - 1, 9))
        )
    return handle


def wished(reader: Reader, wish: str, name: str, user_id: int | None = None) -> str:
    """The handle if it is valid and free, and otherwise one like it."""
    handle = normalised(wish)
    if handle and _is_free(reader, handle, user_id):
        return handle
    return derived(reader, wish if text.words(wish) else name, user_id)


def requested(reader: Reader, typed: str, user_id: int | None = None) -> str:
    handle = normalised(typed)
    if handle is None:
        message = _(
            "A handle has 1 to {most} letters (a to z), digits or underscores.", most=LONGEST
        )
        raise Invalid("handle", "invalid", message)
    if not _is_free(reader, handle, user_id):
        raise Invalid("handle", "taken", _("That handle is taken."))
    return handle


def hold(
    connection: Connection,
    handle: str,
    user_id: int,
    external_id: str | None = None,
    *,
    cleared: bool = False,
) -> None:
    """Keeps a released handle from anyone but its last owner, and a cleared one from them too."""
    connection.run(delete(HeldHandle).where(HeldHandle.handle == handle))
    connection.run(
        insert(HeldHandle),
        handle=handle,
        user_id=user_id,
        external_id=external_id,
        cleared=cleared,
        expires_at=clock.now() + HELD_SECONDS,
    )


def _is_free(reader: Reader, handle: str, user_id: int | None) -> bool:
    if (owner := reader.scalar(OWNER, wanted=handle)) is not None:
        return bool(owner == user_id)
    held = reader.first(_HOLD, wanted=handle, now=clock.now())
    return held is None or (held[0] == user_id and not held[1])
