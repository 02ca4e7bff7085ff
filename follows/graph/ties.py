"""Everything that stands between one user and some others, read in one statement."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import defstruct
from sqlalchemy import CompoundSelect, literal_column, select, union_all

from follows.db import planner
from follows.db.connection import Reader, sql
from follows.db.models import ArchivedFollow, Bell
from follows.db.parameters import IDS, number
from follows.db.records import Profile
from follows.graph import relations

State = Literal["none", "following", "followed_by", "mutual"]

# Walking this many entries of an index costs about as much as one look-up.
_ENTRIES_PER_LOOK_UP = 10

# For each tie, the column that holds the user and the one that holds the other.
_COLUMNS = {
    **{relation.ties[0]: (relation.source, relation.target) for relation in relations.ALL},
    **{relation.ties[1]: (relation.target, relation.source) for relation in relations.ALL},
    # The user's follow of the other has been set aside by a suspension.
    "archived": (ArchivedFollow.follower_id, ArchivedFollow.followee_id),
    # The user's follow of the other has its bell on.
    "notify": (Bell.follower_id, Bell.followee_id),
}
_Flags: Any = defstruct("Flags", [(tie, bool, False) for tie in _COLUMNS], gc=False)


class Ties(_Flags):  # type: ignore[misc]
    """How a user stands to another. It has a flag for each tie, as `following` or `blocked_by`."""

    @property
    def state(self) -> State:
        if self.following:
            return "mutual" if self.followed_by else "following"
        return "followed_by" if self.followed_by else "none"

    @property
    def blocked(self) -> bool:
        return bool(self.blocking or self.blocked_by)


def _query(walk_followers: bool) -> CompoundSelect[Any]:
    queries = []
    for tie, (user, other) in _COLUMNS.items():
        among = planner.unindexed(other) if walk_followers and tie == "followed_by" else other
        query = select(other, literal_column(f"'{tie}'"))
        queries.append(query.where(user == number("user"), among.in_(IDS)))
    return union_all(*queries)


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
