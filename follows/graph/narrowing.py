"""Reads a page of the followers, following or mutuals who pass a filter.

If few users on the whole site can pass, each of them is looked up in the list, whose length then
does not matter. Otherwise the list is read in its order until the page is full.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import aliased

from follows.accounts import search
from follows.db import planner
from follows.db.connection import Reader, Row, snapshot
from follows.db.models import MUTUAL, ONE_WAY, Follow, User
from follows.db.parameters import IDS, number
from follows.db.records import PERSON, Profile, Side, Window
from follows.graph import counting
from follows.graph.relations import MUTE
from follows.store import list_queries, reads
from follows.store.list_queries import Query, member_column

Condition = ColumnElement[bool]


class Filter(NamedTuple):
    query: str = ""
    one_way: bool = False
    kind: str | None = None
    # False leaves out those whom the list's owner mutes.
    muted: bool = True


def read(
    columns: Query, owner: Profile, side: Side, window: Window, only: Filter
) -> tuple[Sequence[Row], int | None]:
    """Returns the page's rows, with the `columns` of one of `list_queries`, and the length."""
    if side != "following" or only.kind is None:
        if only.kind not in (None, PERSON):
            return [], 0
        only = only._replace(kind=None)
    conditions = _conditions(side, only)
    matches = search.few_matches(only.query) if only.query else None
    if only.query and matches is None:
        conditions.append(search.is_match(member_column(side), only.query))
    with snapshot() as reader:
        keys = None
        if matches is not None:
            each = select(_key_of_each_user(side, conditions)).where(User.id.in_(IDS))
            keys = [key for key in reader.column(each, owner=owner.id, ids=matches) if key]
        elif only.kind not in (None, PERSON):
            keys = _followed_things(reader, owner, [_is_kind(only.kind)], conditions)
        if keys is not None:
            return list_queries.with_keys(columns, owner.id, cut(keys, window), reader), len(keys)
        listed = list_queries.page_query(columns, side, window.oldest_first)
        rows = reader.rows(listed.where(*conditions), owner=owner.id, **list_queries.bounds(window))
        if counting.is_whole(rows, window):
            return rows, len(rows)
        return rows, _length(reader, owner.id, side, only, conditions) if window.counted else None


def cut(keys: list[int], window: Window) -> list[int]:
    """The keys of one page, and one more if the list goes on, from all of the list's keys."""
    keys = sorted(keys, reverse=not window.oldest_first)
    if (cursor := window.cursor) is not None:
        keys = [key for key in keys if (key > cursor if window.oldest_first else key < cursor)]
    return keys[window.offset : window.offset + window.limit + 1]


def of_kind(user_id: Any, kind: str) -> Condition:
    other = aliased(User)
    found = select(other.id).where(other.id == user_id, planner.unindexed(other.kind) == kind)
    return planner.found(found)


def _conditions(side: Side, only: Filter) -> list[Condition]:
    conditions = [Follow.state == ONE_WAY] if only.one_way else []
    if only.kind:
        conditions.append(of_kind(Follow.followee_id, only.kind))
    if not only.muted:
        conditions.append(planner.missing(MUTE.row(number("owner"), member_column(side))))
    return conditions


def _length(
    reader: Reader, owner_id: int, side: Side, only: Filter, conditions: list[Condition]
) -> int | None:
    # The counters are read again, so that they are of the same moment as the rows.
    owner = reads.stored_profiles([owner_id], reader)[owner_id]
    counted = owner.count(side) - (owner.mutuals_count if only.one_way else 0)
    if only.muted and not only.query:
        if only.kind is None:
            return counted
        if only.kind == PERSON:
            # A thing follows nobody, so each follow of one is one-way.
            not_people = [User.kind < PERSON, User.kind > PERSON]
            if (things := _followed_things(reader, owner, not_people, [])) is not None:
                return counted - len(things)
    if owner.count(side) > counting.MOST_COUNTED:
        return None
    passing = counting.query_for(list_queries.of_side(select(Follow.id), side).where(*conditions))
    return counting.count(reader, passing, owner=owner_id)


def _followed_things(
    reader: Reader, owner: Profile, kinds: list[Condition], conditions: list[Condition]
) -> list[int] | None:
    """The keys of the owner's follows of such things, or None if the site has too many of those."""
    most = min(owner.following_count, counting.MOST_COUNTED)
    ranges = [select(User.id).where(kind).order_by(User.kind, User.id) for kind in kinds]
    sizes = [reader.scalar(counting.query_for(things), most=most + 1) for things in ranges]
    if sum(sizes) > most:
        return None
    key = _key_of_each_user("following", conditions)
    return [
        found
        for things, size in zip(ranges, sizes, strict=True)
        if size
        for found in reader.column(things.with_only_columns(key).limit(size), owner=owner.id)
        if found
    ]


def _is_kind(kind: str | None) -> Condition:
    """It is a range, so that only the index on the kind gives these users in their order."""
    return User.kind.between(kind, kind)


def _key_of_each_user(side: Side, conditions: list[Condition]) -> ColumnElement[int]:
    """It is a scalar subquery, so that every planner does one look-up for each row of `users`."""
    pair = (list_queries.owner_column(side) == number("owner"), member_column(side) == User.id)
    follow = select(Follow.id).where(*pair, *conditions)
    if side == "mutuals":
        follow = follow.where(planner.unindexed(Follow.state) == MUTUAL)
    return follow.correlate(User).scalar_subquery()
