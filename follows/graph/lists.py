"""The followers, following and mutuals lists, for a viewer who may see them."""

from typing import Any

from sqlalchemy import ScalarSelect, select
from sqlalchemy.orm import aliased

from follows.accounts import callers, search
from follows.accounts.callers import Caller
from follows.db.connection import sql
from follows.db.models import Follow
from follows.db.parameters import number
from follows.db.records import LARGEST_ID, PERSON, Page, Profile, Side, Window
from follows.graph import audiences, narrowing, visibility
from follows.graph.audiences import EVERYONE, Audience
from follows.graph.narrowing import Filter as Filter
from follows.store import list_queries, reads

# A profile names the followers whom its viewer follows from among this many follows.
GLANCED_AT = 1000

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


def filtered(owner: Profile, side: Side, window: Window, only: Filter) -> Page:
    rows, length = narrowing.read(list_queries.entries_query(side), owner, side, window, only)
    return Page.cut(list_queries.entries(rows), length, window)


def known_followers(user: Profile, other: Profile, window: Window, most: int = LARGEST_ID) -> Page:
    """Lists the followers of `other` whom `user` follows, by walking the shorter list.

    If that has more than `most` entries, only its newest are looked at, and the count is None.
    """
    shorter = min(user.following_count, other.followers_count)
    if not shorter:
        return Page([], 0, None)
    query = _KNOWN_BY_FOLLOWERS if shorter == other.followers_count else _KNOWN_BY_FOLLOWING
    keys = [key for key in sql.column(query, user=user.id, other=other.id, most=most) if key]
    wanted = narrowing.cut(keys, window)
    shown = wanted[: window.limit]
    rows = list_queries.with_keys(list_queries.entries_query("followers"), other.id, shown)
    return Page(
        list_queries.entries(rows),
        len(keys) if shorter <= most else None,
        shown[-1] if wanted != shown else None,
    )


def _follow_id(follower: Any, followee: Any, key: Any = None) -> ScalarSelect[int]:
    """It is a scalar subquery, so that every planner does one look-up for each outer row.

    It gives `key` in place of the follow's id, if there is one.
    """
    probed = aliased(Follow)
    pair = (probed.follower_id == follower) & (probed.followee_id == followee)
    return select(probed.id if key is None else key).where(pair).correlate(Follow).scalar_subquery()


# These give nulls too, as a condition on the subquery would run it twice.
_KNOWN_BY_FOLLOWING = list_queries.of_side(
    select(_follow_id(Follow.followee_id, number("other"))).select_from(Follow),
    "following",
    owner="user",
).limit(number("most"))
_KNOWN_BY_FOLLOWERS = list_queries.of_side(
    select(_follow_id(number("user"), Follow.follower_id, Follow.id)).select_from(Follow),
    "followers",
    owner="other",
).limit(number("most"))
