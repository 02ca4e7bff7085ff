"""Everything that stands between one user and some others, read in one statement."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Select, literal_column, select, union_all
from sqlalchemy.orm import InstrumentedAttribute

from follows.db.compiler import IDS, number
from follows.db.connection import Reader, sql
from follows.db.models import ArchivedFollow, Bell
from follows.graph import relations

State = Literal["none", "following", "followed_by", "mutual"]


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
    tie: str, user: InstrumentedAttribute[int], other: InstrumentedAttribute[int]
) -> Select[int, Any]:
    return select(other, literal_column(f"'{tie}'")).where(user == number("user"), other.in_(IDS))


TIES = union_all(
    *(_rows_of(one.ties[0], one.source, one.target) for one in relations.ALL),
    *(_rows_of(one.ties[1], one.target, one.source) for one in relations.ALL),
    _rows_of("archived", ArchivedFollow.follower_id, ArchivedFollow.followee_id),
    _rows_of("notify", Bell.follower_id, Bell.followee_id),
)


def with_each(user_id: int, other_ids: Sequence[int], reader: Reader = sql) -> dict[int, Ties]:
    found = {other_id: Ties() for other_id in other_ids}
    if found:
        for other_id, tie in reader.rows(TIES, user=user_id, ids=list(found)):
            setattr(found[other_id], tie, True)
    return found


def between(user_id: int, other_id: int, reader: Reader = sql) -> Ties:
    return with_each(user_id, [other_id], reader)[other_id]
