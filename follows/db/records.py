"""What reads return, whether they came from SQL or from Redis."""

from typing import Any, Final, Literal

from msgspec import Struct
from sqlalchemy import func

from follows.db.models import User

Side = Literal["followers", "following", "mutuals"]
Role = Literal["user", "moderator", "admin"]
Status = Literal["active", "suspended", "deleted"]
Suspender = Literal["service", "moderator"]

PERSON: Final = "person"
SIDES: Final[tuple[Side, ...]] = ("followers", "following", "mutuals")
RANK: Final[dict[str, int]] = {"user": 0, "moderator": 1, "admin": 2}

# A chosen id may go up to here, which leaves the rest of the 64 bits for counting on from it.
LARGEST_CHOSEN_ID = 2**63 - 2**40
LARGEST_ID = 2**63 - 1


class Card(Struct, array_like=True, gc=False):
    """Enough of a user to draw a row. SQLite and MySQL give its flags as 0 and 1."""

    id: int
    handle: str | None = None
    name: str = ""
    bio: str = ""
    portrait_url: str | None = None
    created_at: int = 0
    private: bool = False
    status: Status = "deleted"
    external_id: str | None = None
    portrait_version: str | None = None
    kind: str = PERSON

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def is_person(self) -> bool:
        return self.kind == PERSON


class Profile(Card, array_like=True, gc=False):
    """Begins with a card's fields, so that one cached array decodes as either."""

    hide_lists: bool = False
    role: Role = "user"
    restricted: bool = False
    has_password: bool = False
    followers_count: int = 0
    following_count: int = 0
    mutuals_count: int = 0
    version: int = 0
    suspended_by: Suspender | None = None
    unlisted: bool = False
    language: str | None = None
    url: str | None = None

    def count(self, side: Side) -> int:
        count: int = getattr(self, f"{side}_count")
        return count


_COMPUTED: dict[str, Any] = {
    "handle": func.coalesce(User.handle_spelling, User.handle),
    "has_password": User.password_hash.is_not(None),
}
PROFILE_COLUMNS = tuple(
    _COMPUTED[name] if name in _COMPUTED else getattr(User, name)
    for name in Profile.__struct_fields__
)
CARD_COLUMNS = PROFILE_COLUMNS[: len(Card.__struct_fields__)]


class Entry(Struct, array_like=True, gc=False):
    """A row of a list. `key` is its place in the list, and serves as the cursor."""

    key: int
    at: int
    mutual: bool
    card: Card


class Window(Struct, frozen=True):
    """The part of a list to read. Readers fetch one entry more, to learn whether it goes on."""

    limit: int = 50
    cursor: int | None = None
    offset: int = 0
    oldest_first: bool = False
    # False spares counting a list that has no counter, for a caller who has no use for its length.
    counted: bool = True

    def uncounted(self) -> "Window":
        return Window(self.limit, self.cursor, self.offset, self.oldest_first, counted=False)


class Page(Struct):
    entries: list[Entry]
    # None if the list was not counted. `graph/counting.py` says when that is.
    count: int | None
    next_cursor: int | None

    @classmethod
    def cut(cls, entries: list[Entry], count: int | None, window: Window) -> "Page":
        if len(entries) <= window.limit:
            return cls(entries, count, None)
        return cls(entries[: window.limit], count, entries[window.limit - 1].key)
