"""How a host describes its people and things. This imports no database code, to load quickly."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Literal
from uuid import UUID

from msgspec import UNSET, UnsetType

HostId = str | int | UUID


@dataclass(frozen=True)
class Person:
    """One of the host's users, under the host's own id.

    A field that is left out stays as it is stored. The exception is `role`: a `Person` who is
    signed in without one loses the role that they had. For the two addresses, None removes them.

    The user cannot edit a field that is given here, unless `editable` names it. Then its value is
    only the one that a new user starts with.
    """

    id: HostId
    name: str
    handle: str | None = None
    portrait_url: str | UnsetType | None = UNSET
    _: KW_ONLY
    bio: str | None = None
    private: bool | None = None
    suspended: bool | None = None
    role: Literal["user", "moderator", "admin"] | None = None
    url: str | UnsetType | None = UNSET
    editable: Collection[str] = ()


@dataclass(frozen=True)
class Thing:
    """What can be followed but never follows, such as a topic. Its fields work as a person's do."""

    id: HostId
    name: str
    kind: str = "topic"
    portrait_url: str | UnsetType | None = UNSET
    _: KW_ONLY
    bio: str | None = None
    url: str | UnsetType | None = UNSET
    editable: Collection[str] = ()


# Each way in which a host may name someone.
Who = Person | Thing | HostId
