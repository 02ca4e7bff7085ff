"""The lists that only their owner sees: requests, blocks and activity. They are not cached."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, false, func, select
from sqlalchemy.orm import InstrumentedAttribute

from follows.accounts import search
from follows.accounts.callers import Actor
from follows.db.compiler import number
from follows.db.connection import snapshot, sql
from follows.db.models import Block, FollowRequest, Notice, User
from follows.db.records import CARD_COLUMNS, Page, Window
from follows.graph.notices import Kind
from follows.store import list_queries

Direction = Literal["received", "sent"]


class _Listing:
    def __init__(
        self,
        model: Any,
        owner: InstrumentedAttribute[int],
        member: InstrumentedAttribute[int],
        *conditions: ColumnElement[bool],
    ) -> None:
        rows = (
            select(model.id, model.created_at, false(), *CARD_COLUMNS)
            .join_from(model, User, User.id == member)
            .where(owner == number("owner"), *conditions)
        )
        self._count = rows.with_only_columns(func.count())
        self._pages = {way: list_queries.windowed(rows, model.id, way) for way in (False, True)}

    def page(self, actor: Actor, window: Window) -> Page:
        query, bounds = self._pages[window.oldest_first], list_queries.bounds(window)
        with snapshot() as reader:
            rows = reader.rows(query, owner=actor.id, **bounds)
            count = reader.scalar(self._count, owner=actor.id)
        return Page.cut(list_queries.entries(rows), count, window)


_REQUESTS = {
    "received": _Listing(
        FollowRequest, FollowRequest.followee_id, FollowRequest.follower_id, search.is_active()
    ),
    "sent": _Listing(
        FollowRequest, FollowRequest.follower_id, FollowRequest.followee_id, search.is_active()
    ),
}
_BLOCKS = _Listing(Block, Block.blocker_id, Block.blocked_id, User.status != "deleted")
_ACTIVITY = _Listing(Notice, Notice.user_id, Notice.actor_id, ~Notice.hidden, search.is_active())


class Activity(NamedTuple):
    page: Page
    # By each entry's key.
    kinds: dict[int, Kind]
    last_seen: int


def requests(actor: Actor, direction: Direction, window: Window) -> Page:
    return _REQUESTS[direction].page(actor, window)


def blocks(actor: Actor, window: Window) -> Page:
    return _BLOCKS.page(actor, window)


def activity(actor: Actor, window: Window) -> Activity:
    page = _ACTIVITY.page(actor, window)
    keys = [entry.key for entry in page.entries]
    kinds = sql.mapping(select(Notice.id, Notice.kind).where(Notice.id.in_(keys)))
    page.entries = [entry for entry in page.entries if entry.key in kinds]
    return Activity(
        page, kinds, sql.scalar(select(User.last_seen_notice_id).where(User.id == actor.id))
    )
