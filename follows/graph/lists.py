"""The followers, following and mutuals lists, for a viewer who may see them."""

from typing import Any, NamedTuple

from sqlalchemy import ScalarSelect, func, select
from sqlalchemy.orm import aliased

from follows.accounts import callers, search
from follows.accounts.callers import Caller
from follows.db import planner
from follows.db.connection import snapshot, sql
from follows.db.models import ONE_WAY, Follow
from follows.db.parameters import number
from follows.db.records import PERSON, Page, Profile, Side, Window
from follows.graph import audiences, visibility
from follows.graph.audiences import EVERYONE, Audience
from follows.store import list_queries, reads
from follows.store.list_queries import in_list, member_column

MOST_MATCHES = 1000


class Filter(NamedTuple):
    query: str = ""
    one_way: bool = False
    kind: str | None = None


UNFILTERED = Filter()


def page(
    viewer: Caller, user_id: int, side: Side, window: Window, only: Filter = UNFILTERED
) -> tuple[Profile, Page]:
    if only.query or only.one_way:
        owner = reads.active_profile(callers.acting_as(viewer, user_id).id)
        with search.SEARCHES.turn():
            return owner, filtered(owner, side, window, only)
    if only.kind and (side, only.kind) not in (("followers", PERSON), ("mutuals", PERSON)):
        owner = reads.active_profile(user_id)
        visibility.require_lists(viewer, owner)
        return owner, filtered(owner, side, window, only)
    owner, found = reads.page(user_id, side, window)
    visibility.require_lists(viewer, owner)
    return owner, found


def ids(
    viewer: Caller, user_id: int, side: Side, window: Window, only: Audience = EVERYONE
) -> list_queries.IdPage:
    if only != EVERYONE:
        return audiences.ids(viewer, user_id, side, window, only)
    owner = reads.active_profile(user_id)
    visibility.require_lists(viewer, owner)
    return list_queries.id_page(owner, side, window, with_external=viewer.sees_external_ids)


def known_followers(user: Profile, other: Profile, window: Window) -> Page:
    """Lists the followers of `other` whom `user` follows, by walking the shorter list."""
    if not (user.following_count and other.followers_count):
        return Page([], 0, None)
    shorter = user.following_count < other.followers_count
    query = _KNOWN_BY_FOLLOWING if shorter else _KNOWN_BY_FOLLOWERS
    found = sql.column(query, user=user.id, other=other.id)
    return _page_of([follow_id for follow_id in found if follow_id], "followers", window)


def _follow_id(follower: Any, followee: Any) -> ScalarSelect[int]:
    """It is a scalar subquery, so that every planner does one look-up for each outer row."""
    probed = aliased(Follow)
    pair = (probed.follower_id == follower) & (probed.followee_id == followee)
    return select(probed.id).where(pair).scalar_subquery()


# This one gives nulls too, as a condition on the subquery would run it twice.
_KNOWN_BY_FOLLOWING = select(_follow_id(Follow.followee_id, number("other"))).where(
    Follow.follower_id == number("user")
)
_KNOWN_BY_FOLLOWERS = select(Follow.id).where(
    Follow.followee_id == number("other"),
    _follow_id(number("user"), Follow.follower_id).is_not(None),
)


def filtered(owner: Profile, side: Side, window: Window, only: Filter) -> Page:
    conditions = [Follow.state == ONE_WAY] if only.one_way else []
    if only.kind and side == "following":
        conditions.append(audiences.of_kind(Follow.followee_id, only.kind))
    elif only.kind not in (None, PERSON):
        return Page([], 0, None)
    if only.query:
        query = (
            select(Follow.id)
            .where(in_list(side), search.matches(member_column(side), only.query), *conditions)
            # Otherwise a planner would walk a huge list, just to get it in order.
            .order_by(planner.unindexed(Follow.id).desc())
            .limit(MOST_MATCHES)
        )
        return _page_of(sql.column(query, owner=owner.id), side, window)
    listed = list_queries.page_query(side, window.oldest_first).where(*conditions)
    with snapshot() as reader:
        rows = reader.rows(listed, owner=owner.id, **list_queries.bounds(window))
        if only.kind and side == "following":
            count = reader.scalar(
                select(func.count()).where(in_list(side), *conditions), owner=owner.id
            )
        else:
            count = owner.count(side) - owner.mutuals_count
    return Page.cut(list_queries.entries(rows), count, window)


def _page_of(follow_ids: list[int], side: Side, window: Window) -> Page:
    """Cuts a page from a short list, all of whose ids are at hand."""
    keys = sorted(follow_ids, reverse=not window.oldest_first)
    if (cursor := window.cursor) is not None:
        keys = [key for key in keys if (key > cursor if window.oldest_first else key < cursor)]
    keys = keys[window.offset : window.offset + window.limit + 1]
    shown = keys[: window.limit]
    next_cursor = shown[-1] if keys != shown else None
    return Page(list_queries.entries_with_keys(shown, side), len(follow_ids), next_cursor)
