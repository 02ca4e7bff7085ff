"""Handles: what they may be, whose they are, and holding one that was given up.

Every person has a plain handle, of a-z, 0-9 and _. One whose host spells it otherwise, such as
`Ivy` or `mary.jane`, has that spelling too. A card shows the spelling, and a look-up prefers it.
"""

import re
import secrets
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select, union_all

from follows.accounts import external_ids
from follows.common import clock, text
from follows.db.connection import Connection, Reader, sql
from follows.db.models import HeldHandle, User
from follows.db.parameters import TEXTS, number
from follows.errors import Invalid
from follows.i18n import _

LONGEST = 30
LONGEST_SPELLING = 150
HELD_SECONDS = 30 * clock.DAY

_PLAIN = re.compile(f"[a-zA-Z0-9_]{{1,{LONGEST}}}")
# It goes into a path, and its first character keeps a spreadsheet from taking it for a formula.
_SPELLING = re.compile(rf"\w[^/\\]{{0,{LONGEST_SPELLING - 1}}}")

_OWNERS = select(User.handle, User.id).where(User.handle.in_(TEXTS))
_SPELLED = select(User.handle_spelling, User.id).where(User.handle_spelling.in_(TEXTS))
_STORED = select(User.handle, User.handle_spelling).where(User.id == number("user"))
_USED_BY = union_all(
    select(User.id).where(User.handle == bindparam("wanted")),
    select(User.id).where(User.handle_spelling == bindparam("wanted")),
)
_IS_WANTED = HeldHandle.handle == bindparam("wanted")
_HOLD = select(HeldHandle.user_id, HeldHandle.cleared).where(
    _IS_WANTED, HeldHandle.expires_at > bindparam("now")
)
_LAST_OWNER = select(User.id).join(HeldHandle, HeldHandle.user_id == User.id).where(_IS_WANTED)
_MOVED = _LAST_OWNER.where(
    ~HeldHandle.cleared, HeldHandle.expires_at > bindparam("now"), User.status == "active"
)
# A cleared one outlasts the hold, or an owner who was away for a month would be locked out.
_STILL_SIGNS_IN = _LAST_OWNER.where(
    HeldHandle.cleared | (HeldHandle.expires_at > bindparam("now")), User.status != "deleted"
)


class Handle(NamedTuple):
    plain: str
    # None if the plain one is shown.
    spelling: str | None = None


def normalised(typed: str) -> str | None:
    """The plain handle that someone typed, or None if it cannot be one."""
    if len(typed) > text.LONGEST_NORMALISED:
        return None
    # A pasted handle may bring invisible marks with it, and some keyboards type wide letters.
    narrow = text.normalised(typed)
    visible = "".join(c for c in narrow if unicodedata.category(c) not in ("Cf", "Mn"))
    handle = visible.strip().removeprefix("@")
    return handle.lower() if _PLAIN.fullmatch(handle) else None


def as_spelled(given: str) -> str | None:
    """A handle as a host spells it, or None if it cannot be shown so."""
    spelling = given.removeprefix("@")
    return spelling if _SPELLING.fullmatch(spelling) and external_ids.is_valid(spelling) else None


def stored(reader: Reader, user_id: int) -> Handle | None:
    """None for a thing."""
    row = reader.first(_STORED, user=user_id)
    return Handle(*row) if row and row[0] else None


def owner_ids(typed: Sequence[str], reader: Reader = sql) -> dict[str, int]:
    """By each handle as it was typed. The exact spelling wins over a difference in case."""
    forms = {one: (as_spelled(one.strip()), normalised(one)) for one in typed}
    wanted = list({form for pair in forms.values() for form in pair if form})
    if not wanted:
        return {}
    owners = reader.mapping(_OWNERS, ids=wanted) | reader.mapping(_SPELLED, ids=wanted)
    found = {one: owners.get(exact, owners.get(plain)) for one, (exact, plain) in forms.items()}
    return {one: user_id for one, user_id in found.items() if user_id is not None}


def owner_id(typed: str, reader: Reader = sql) -> int | None:
    return owner_ids([typed], reader).get(typed)


def moved_to(typed: str) -> int | None:
    """The active user who gave this handle up by their own choice, for as long as it is held."""
    handle = normalised(typed)
    return sql.scalar(_MOVED, wanted=handle, now=clock.now()) if handle else None


def signing_in(typed: str) -> int | None:
    """Its owner, or else its last one, whose password manager may know no other."""
    if (owner := owner_id(typed)) is not None:
        return owner
    handle = normalised(typed)
    return sql.scalar(_STILL_SIGNS_IN, wanted=handle, now=clock.now()) if handle else None


def stem(name: str) -> str:
    """A plain handle like the name, which may be taken."""
    return "_".join(text.words(name))[:LONGEST].strip("_") or "user"


def with_suffix(handle: str, suffix: object) -> str:
    ending = f"_{suffix}"
    return handle[: LONGEST - len(ending)] + ending


def derived(reader: Reader, name: str, user_id: int | None = None) -> str:
    """A plain handle like the name that is free for this user."""
    handle = base = stem(name)
    tries = 1
    while not is_free(reader, handle, user_id):
        tries += 1
        # After a few tries the number is random, as counting would be slow for the 1,000th John.
        handle = with_suffix(
            base, tries if tries < 5 else secrets.randbelow(10 ** min(tries - 1, 9))
        )
    return handle


def requested(reader: Reader, typed: str, user_id: int | None = None) -> str:
    """The plain handle that was typed. It is refused if it is invalid or taken."""
    handle = normalised(typed)
    if handle is None:
        message = _(
            "A handle has 1 to {most} letters (a to z), digits or underscores.", most=LONGEST
        )
        raise Invalid("handle", "invalid", message)
    if not is_free(reader, handle, user_id):
        raise Invalid("handle", "taken", _("That handle is taken."))
    return handle


def require_usable(typed: str, user_id: int | None = None) -> None:
    """For a form's errors. Only `requested`, inside the write, can tell for sure."""
    requested(sql, typed, user_id)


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


def is_free(reader: Reader, plain: str, user_id: int | None) -> bool:
    if users := reader.column(_USED_BY, wanted=plain):
        return set(users) == {user_id}
    return not is_held(reader, plain, user_id)


def is_held(reader: Reader, plain: str, user_id: int | None) -> bool:
    """Whether a hold keeps the handle from this user."""
    if (held := reader.first(_HOLD, wanted=plain, now=clock.now())) is None:
        return False
    last_owner_id, cleared = held
    return bool(cleared) or last_owner_id != user_id
