"""Everything that stands between one user and some others, read in one statement."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import CompoundSelect, Select, literal_column, select, union_all
from sqlalchemy.orm import InstrumentedAttribute

from follows.db import planner
from follows.db.connection import Reader, sql
from follows.db.models import ArchivedFollow, Bell
from follows.db.parameters import IDS, number
from follows.db.records import Profile
from follows.graph import relations

State = Literal["none", "following", "followed_by", "mutual"]

# Walking this many entries of an index costs about as much as one look-up.
_ENTRIES_PER_LOOK_UP = 10


class Ties(Struct, gc=False):
    following: bool = False
    followed_by: bool = False
    requested: bool = False
    requested_by: bool = False
    blocking: bool = False
    blocked_by: bool = False
    # A follow of the other that a suspension has set aside.
    archived: bool = False
    muting: bool = False
    muted_by: bool = False
    # The bell on the follow of the other.
    notify: bool = False

    @property
    def state(self) -> State:
        if self.following:
            return "mutual" if self.followed_by else "following"
        return "followed_by" if self.followed_by else "none"

    @property
    def blocked(self) -> bool:
        return self.blocking or self.blocked_by


def _rows_of(
    tie: str, user: InstrumentedAttribute[int], other: Any, walk: bool
) -> Select[int, Any]:
    among = planner.unindexed(other) if walk and tie == "followed_by" else other
    return select(other, literal_column(f"'{tie}'")).where(user == number("user"), among.in_(IDS))


def _query(walk_followers: bool) -> CompoundSelect[Any]:
    ends = [
        *((one.ties[0], one.source, one.target) for one in relations.ALL),
        *((one.ties[1], one.target, one.source) for one in relations.ALL),
        ("archived", ArchivedFollow.follower_id, ArchivedFollow.followee_id),
        ("notify", Bell.follower_id, Bell.followee_id),
    ]
    return union_all(*(_rows_of(*end, walk_followers) for end in ends))


TIES = _query(walk_followers=False)
_WITH_FEW_FOLLOWERS = _query(walk_followers=True)


def with_each(user_id: int, other_ids: Sequence[int], reader: Reader = sql) -> dict[int, Ties]:
    return _read(reader, TIES, user_id, other_ids)


def of_viewer(viewer: Profile, other_ids: Sequence[int]) -> dict[int, Ties]:
    """Does what `with_each` does, but more cheaply for a viewer with few followers.

    Those followers lie together in an index, so one walk beats a look-up for each other user.
    """
    is_short_walk = viewer.followers_count <= _ENTRIES_PER_LOOK_UP * len(other_ids)
    return _read(sql, _WITH_FEW_FOLLOWERS if is_short_walk else TIES, viewer.id, other_ids)


def _read(
    reader: Reader, query: CompoundSelect[Any], user_id: int, other_ids: Sequence[int]
) -> dict[int, Ties]:
    found = {other_id: Ties() for other_id in other_ids}
    if found:
        for other_id, tie in reader.rows(query, user=user_id, ids=list(found)):
            setattr(found[other_id], tie, True)
    return found


def between(user_id: int, other_id: int, reader: Reader = sql) -> Ties:
    return with_each(user_id, [other_id], reader)[other_id]
