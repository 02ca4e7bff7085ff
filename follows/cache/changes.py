"""What a committed transaction tells Redis. Numbers are strings, as Lua would round them."""

from typing import Literal

import msgspec
from msgspec import Struct

from follows.db.records import Profile, Side


class ListEdit(Struct, omit_defaults=True):
    action: Literal["add", "remove", "set_mutual", "forget"]
    side: Side
    member: str
    score: str = ""
    detail: str = ""


class Change(Struct, omit_defaults=True):
    """A change to one user's entry. One with no profile drops an entry older than `version`."""

    id: str
    version: str
    profile: str = ""
    edits: list[ListEdit] = []


def added(side: Side, member: int, follow_id: int, at: int, mutual: bool) -> ListEdit:
    return ListEdit("add", side, str(member), str(follow_id), detail(at, mutual))


def removed(side: Side, member: int) -> ListEdit:
    return ListEdit("remove", side, str(member))


def mutual_changed(side: Side, member: int, mutual: bool) -> ListEdit:
    return ListEdit("set_mutual", side, str(member), detail=str(int(mutual)))


def forgotten(side: Side) -> ListEdit:
    return ListEdit("forget", side, "")


def detail(at: int, mutual: bool) -> str:
    return f"{at},{int(mutual)}"


def encoded(profile: Profile) -> str:
    return msgspec.json.encode(profile).decode()
