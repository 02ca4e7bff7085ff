"""Everything that stands between one user and some others, read in one statement."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import (
    ARRAY,
    BigInteger,
    Executable,
    bindparam,
    func,
    literal_column,
    select,
    union_all,
)

from follows.db import planner
from follows.db.connection import Reader, current_database, sql
from follows.db.models import ArchivedFollow, Bell
from follows.db.parameters import IDS, number
from follows.graph import relations

State = Literal["none", "following", "followed_by", "mutual"]

# For each tie, the column that holds the user and the one that holds the other.
_COLUMNS = {
    **{relation.ties[0]: (relation.source, relation.target) for relation in relations.ALL},
    **{relation.ties[1]: (relation.target, relation.source) for relation in relations.ALL},
    "archived": (ArchivedFollow.follower_id, ArchivedFollow.followee_id),
    "notify": (Bell.follower_id, Bell.followee_id),
}


class Ties(Struct, gc=False):
    """How a user stands to another. Each relation adds the two fields that its `ties` name."""

    following: bool = False
    followed_by: bool = False
    requested: bool = False
    requested_by: bool = False
    blocking: bool = False
    blocked_by: bool = False
    muting: bool = False
    muted_by: bool = False
    # The user's follow of the other has been set aside by a suspension.
    archived: bool = False
    # The user's follow of the other has its bell on.
    notify: bool = False

    @property
    def state(self) -> State:
        if self.following:
            return "mutual" if self.followed_by else "following"
        return "followed_by" if self.followed_by else "none"

    @property
    def blocked(self) -> bool:
        return self.blocking or self.blocked_by


def _query(is_wanted: Callable[[Any], Any]) -> Executable:
    return union_all(
        *(
            select(other, literal_column(f"'{tie}'")).where(own == number("user"), is_wanted(other))
            for tie, (own, other) in _COLUMNS.items()
        )
    )


_WITH_ONE = _query(lambda other: other == number("other"))
_WITH_EACH = _query(lambda other: other.in_(IDS))
# PostgreSQL is made to look each user up, or it would read the whole of a long list to find them.
_EACH_ID = func.unnest(bindparam("ids", type_=ARRAY(BigInteger))).column_valued("other_id")
_WITH_EACH_ON_POSTGRESQL = union_all(
    *(
        select(_EACH_ID, literal_column(f"'{tie}'")).where(
            planner.found(select(other).where(own == number("user"), other == _EACH_ID))
        )
        for tie, (own, other) in _COLUMNS.items()
    )
)


def with_each(user_id: int, other_ids: Sequence[int], reader: Reader = sql) -> dict[int, Ties]:
    found = {other_id: Ties() for other_id in other_ids}
    if found:
        on_postgresql = current_database().dialect == "postgresql"
        query = _WITH_EACH_ON_POSTGRESQL if on_postgresql else _WITH_EACH
        for other_id, tie in reader.rows(query, user=user_id, ids=list(found)):
            setattr(found[other_id], tie, True)
    return found


def between(user_id: int, other_id: int, reader: Reader = sql) -> Ties:
    return Ties(**{tie: True for _, tie in reader.rows(_WITH_ONE, user=user_id, other=other_id)})
