"""The followers, following and mutuals lists, for a viewer who may see them."""

from typing import Any, NamedTuple

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from follows.accounts import callers, search
from follows.accounts.callers import Caller
from follows.db.compiler import number
from follows.db.connection import Row, sql
from follows.db.models import ONE_WAY, Follow
from follows.db.records import Entry, Page, Profile, Side, Window
from follows.graph import visibility
from follows.store import list_queries, reads
from follows.store.list_queries import IS_MUTUAL, in_list, member_column

MOST_MATCHES = 1000


class Filter(NamedTuple):
    query: str = ""
    one_way: bool = False


UNFILTERED = Filter()


def page(
    viewer: Caller, user_id: int, side: Side, window: Window, only: Filter = UNFILTERED
) -> tuple[Profile, Page]:
    if only != UNFILTERED:
        owner = reads.active_profile(callers.acting_as(viewer, user_id).id)
        return owner, filtered(owner, side, window, only)
    owner, found = reads.page(user_id, side, window)
    visibility.require_lists(viewer, owner)
    return owner, found


def ids(
    viewer: Caller, user_id: int, side: Side, window: Window
) -> tuple[list[int], int, int | None]:
    """Ids, the list's length and the next cursor."""
    owner = reads.active_profile(user_id)
    visibility.require_lists(viewer, owner)
    return list_queries.id_page(owner, side, window)


def known_followers(user: Profile, other: Profile, window: Window) -> Page:
    """The followers of `other` whom `user` follows. The shorter of the two lists is walked."""
    if not (user.following_count and other.followers_count):
        return Page([], 0, None)
    query = (
        KNOWN_BY_FOLLOWING if user.following_count < other.followers_count else KNOWN_BY_FOLLOWERS
    )
    return _page_of(sql.rows(query, user=user.id, other=other.id), window)


def _probe(column: str, follower: Any, followee: Any) -> Any:
    """A scalar subquery, which every planner runs as one look-up for each outer row."""
    probed = aliased(Follow)
    pair = (probed.follower_id == follower) & (probed.followee_id == followee)
    return select(getattr(probed, column)).where(pair).scalar_subquery()


def _known_by_following() -> Select[Any, Any, Any, int]:
    key, at, state = (
        _probe(column, Follow.followee_id, number("other"))
        for column in ("id", "created_at", "state")
    )
    query = select(key, at, state != ONE_WAY, Follow.followee_id)
    return query.where(Follow.follower_id == number("user"), key.is_not(None))


KNOWN_BY_FOLLOWING = _known_by_following()
KNOWN_BY_FOLLOWERS = select(Follow.id, Follow.created_at, IS_MUTUAL, Follow.follower_id).where(
    Follow.followee_id == number("other"),
    _probe("id", number("user"), Follow.follower_id).is_not(None),
)


def filtered(owner: Profile, side: Side, window: Window, only: Filter) -> Page:
    conditions = [Follow.state == ONE_WAY] if only.one_way else []
    if only.query:
        member = member_column(side)
        query = (
            select(Follow.id, Follow.created_at, IS_MUTUAL, member)
            .where(in_list(side), search.matches(member, only.query), *conditions)
            # The sum keeps planners from walking a huge list for the sake of its order.
            .order_by((Follow.id + 0).desc())
            .limit(MOST_MATCHES)
        )
        return _page_of(sql.rows(query, owner=owner.id), window)
    one_way = list_queries.page_query(side, window.oldest_first).where(*conditions)
    rows = sql.rows(one_way, owner=owner.id, **list_queries.bounds(window))
    return Page.cut(list_queries.entries(rows), owner.count(side) - owner.mutuals_count, window)


def _page_of(found: Any, window: Window) -> Page:
    """From all rows of a short list: key, time, mutual and user id."""
    rows: list[Row] = sorted(found, reverse=not window.oldest_first)
    if (cursor := window.cursor) is not None:
        rows = [
            row for row in rows if (row[0] > cursor if window.oldest_first else row[0] < cursor)
        ]
    rows = rows[window.offset : window.offset + window.limit + 1]
    cards = reads.profiles(row[3] for row in rows)
    entries = [Entry(key, at, mutual, cards[user_id]) for key, at, mutual, user_id in rows]
    return Page.cut(entries, len(found), window)
