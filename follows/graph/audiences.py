"""The narrowed id lists that a host builds feeds and sends alerts from."""

from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, null, select
from sqlalchemy.orm import aliased

from follows.accounts import callers
from follows.accounts.callers import Caller
from follows.db import planner
from follows.db.connection import snapshot
from follows.db.models import ArchivedFollow, Bell, Follow, User
from follows.db.parameters import number
from follows.db.records import PERSON, Side, Window
from follows.errors import Invalid
from follows.graph import feeds, visibility
from follows.graph.relations import MUTE
from follows.store import list_queries, reads
from follows.store.list_queries import IdPage, Query


class Audience(NamedTuple):
    """How a list of ids is narrowed."""

    # Keeps the followers whose bell is on, and who do not mute the list's owner.
    notify: bool = False
    # Keeps the followees of this kind.
    kind: str | None = None
    # False leaves out those whom the owner mutes.
    muted: bool = True


EVERYONE = Audience()


def ids(
    viewer: Caller,
    user_id: int,
    side: Side,
    window: Window,
    only: Audience,
    *,
    counted: bool = True,
) -> IdPage:
    """Returns a page of ids. Counting reads the whole list, so a walk passes `counted=False`."""
    if not only.muted:
        callers.acting_as(viewer, user_id)
    owner = reads.active_profile(user_id)
    if only.notify:
        callers.require_service(viewer)
    visibility.require_lists(viewer, owner)
    if side != "followers" and only.notify:
        raise Invalid("notify", "invalid", "Only followers can be narrowed by notify.")
    if side == "followers" and only.kind not in (None, PERSON):
        return IdPage([], 0, None, [] if viewer.sees_external_ids else None)
    if side == "following" and not only.muted:
        return _of_the_feed(owner.id, only.kind, window, viewer.sees_external_ids)
    page, count = _queries(side, only, window.oldest_first, viewer.sees_external_ids)
    with snapshot() as reader:
        rows = reader.rows(page, owner=owner.id, **list_queries.bounds(window))
        whole = window.cursor is None and not window.offset and len(rows) <= window.limit
        length = reader.scalar(count, owner=owner.id) if counted and not whole else len(rows)
    return list_queries.as_id_page(rows, length, window, viewer.sees_external_ids)


def of_kind(user_id: Any, kind: str) -> ColumnElement[bool]:
    other = aliased(User)
    return planner.found(
        select(other.id).where(other.id == user_id, planner.unindexed(other.kind) == kind)
    )


def _of_the_feed(user_id: int, kind: str | None, window: Window, external: bool) -> IdPage:
    """The whole list is read, as it would be to count it."""
    everyone = feeds.followed(user_id, kind)
    cursor = list_queries.bounds(window)["cursor"]
    if window.oldest_first:
        rest = [row for row in reversed(everyone) if row[0] > cursor]
    else:
        rest = [row for row in everyone if row[0] < cursor]
    return list_queries.as_id_page(rest[window.offset :], len(everyone), window, external)


@lru_cache(64)
def _queries(side: Side, only: Audience, oldest_first: bool, external: bool) -> tuple[Query, Query]:
    key, member = Follow.id, list_queries.member_column(side)
    conditions = [list_queries.in_list(side)]
    if only.notify:
        # It reads the bells, as there may be a thousand of them among a million followers.
        key, member = Bell.id, Bell.follower_id
        # A bell's follow is live or archived, and the archive is far the smaller table.
        live = ~planner.found(select(ArchivedFollow.id).where(ArchivedFollow.id == Bell.id))
        conditions = [Bell.followee_id == number("owner"), live]
        conditions.append(~planner.found(MUTE.row(member, number("owner"))))
    if not only.muted:
        conditions.append(~planner.found(MUTE.row(number("owner"), member)))
    if only.kind and side == "following":
        conditions.append(of_kind(member, only.kind))
    external_id = select(User.external_id).where(User.id == member).scalar_subquery()
    listed = select(key, member, external_id if external else null()).where(*conditions)
    count = select(func.count()).select_from(key.class_).where(*conditions)
    return list_queries.windowed(listed, key, oldest_first), count
