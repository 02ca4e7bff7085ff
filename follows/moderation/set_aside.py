"""The follows that a suspension has taken out of a user's lists, which only moderators see."""

from typing import NamedTuple

from sqlalchemy import false, func, select

from follows.accounts import search
from follows.db.connection import sql
from follows.db.models import ArchivedFollow, User
from follows.db.records import CARD_COLUMNS, Page, Side, Window
from follows.store import list_queries

# The owner's end of a follow in each list, and the member's.
_ENDS = {
    "followers": (ArchivedFollow.followee_id, ArchivedFollow.follower_id),
    "following": (ArchivedFollow.follower_id, ArchivedFollow.followee_id),
}


class Counts(NamedTuple):
    followers: int
    following: int


def counts(user_id: int) -> Counts:
    each = (select(func.count()).where(own == user_id) for own, _ in _ENDS.values())
    return Counts(*sql.rows(select(*(query.scalar_subquery() for query in each)))[0])


def page(user_id: int, side: Side, window: Window, words: str) -> Page:
    own, member = _ENDS[side]
    conditions = [own == user_id, *([search.matches(member, words)] if words else [])]
    query = (
        select(ArchivedFollow.id, ArchivedFollow.created_at, false(), *CARD_COLUMNS)
        .join_from(ArchivedFollow, User, User.id == member)
        .where(*conditions)
    )
    windowed = list_queries.windowed(query, ArchivedFollow.id, window.oldest_first)
    rows = sql.rows(windowed, **list_queries.bounds(window))
    count = sql.scalar(select(func.count()).select_from(ArchivedFollow).where(*conditions))
    return Page.cut(list_queries.entries(rows), count, window)
