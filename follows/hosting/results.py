"""What the interface gives a host. This imports no database code, to load quickly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, NamedTuple, TypeVar

from follows.hosting.ids import Id
from follows.hosting.records import Person, Thing

Key = TypeVar("Key")
Value = TypeVar("Value")

Outcome = Literal["followed", "already-following", "requested", "already-requested"]


class Counts(NamedTuple):
    followers: int = 0
    following: int = 0


@dataclass(frozen=True)
class Relationship:
    following: bool = False
    followed_by: bool = False
    requested: bool = False
    requested_by: bool = False
    blocking: bool = False
    muting: bool = False
    # The bell on the user's follow of the other is on.
    notify: bool = False

    @property
    def mutual(self) -> bool:
        return self.following and self.followed_by


@dataclass(frozen=True)
class Page(Generic[Id]):
    """`count` is the length of the whole list, and `next_cursor` is None at its end.

    A list that has no counter is counted up to 10,000 entries. Beyond them, `count` is None.
    """

    ids: list[Id]
    count: int | None = 0
    next_cursor: str | None = None


@dataclass(frozen=True)
class Suggestion(Generic[Id]):
    id: Id
    reason: Literal["followed-by", "follows-you", "popular"]
    # Up to two people whom the user follows and who follow this one, and how many there are.
    via: list[Id]
    via_count: int


@dataclass(frozen=True)
class Notice(Generic[Id]):
    """`id` is the person who followed, asked or accepted."""

    id: Id
    type: Literal["follow", "request", "accepted"]
    at: datetime
    unread: bool


class ById(Mapping[Key, Value]):
    """An answer for each who was asked about. 8, "8" and Person(8, ...) all find the same one."""

    def __init__(self, keys: list[Key], values: dict[str, Value]) -> None:
        self._keys, self._values = keys, values

    def __getitem__(self, who: object) -> Value:
        return self._values[str(who.id if isinstance(who, Person | Thing) else who)]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return repr(dict(self))
