"""The lists that only their owner sees: requests, blocks, mutes and activity. None is cached."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, false, select
from sqlalchemy.orm import InstrumentedAttribute

from follows.accounts.callers import Actor
from follows.db import planner
from follows.db.connection import Reader, Row, snapshot, sql
from follows.db.models import ArchivedFollow, Follow, FollowRequest, Notice, User
from follows.db.parameters import IDS
from follows.db.records import CARD_COLUMNS, Page, Window
from follows.db.shown_notices import IS_SHOWN
from follows.graph import counting
from follows.graph.notices import Kind
from follows.graph.relations import REQUEST, Relation
from follows.store import list_queries

Direction = Literal["received", "sent"]

_NOT_DELETED = planner.usually(User.status != "deleted")


class Listing:
    """A list of users: the `member` of each row of `model` that has a given `owner`."""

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
            .where(*conditions)
        )
        self._count = counting.query_for(list_queries.in_order(rows, owner))
        self._pages = {
            way: list_queries.windowed(list_queries.in_order(rows, owner, way), model.id, way)
            for way in (False, True)
        }

    def rows(self, reader: Reader, owner_id: int, window: Window) -> Sequence[Row]:
        query = self._pages[window.oldest_first]
        return reader.rows(query, owner=owner_id, **list_queries.bounds(window))

    def page(self, owner_id: int, window: Window) -> Page:
        with snapshot() as reader:
            rows = self.rows(reader, owner_id, window)
            count = counting.length(reader, self._count, rows, window, owner=owner_id)
        return Page.cut(list_queries.entries(rows), count, window)


@cache
def _listing(relation: Relation, direction: Direction) -> Listing:
    ends = (relation.source, relation.target)
    # A request cannot be answered while its other user is suspended. The rest can be undone.
    shown = planner.is_active() if relation is REQUEST else _NOT_DELETED
    owner, member = ends if direction == "sent" else ends[::-1]
    return Listing(relation.model, owner, member, shown)


_ACTIVITY = Listing(Notice, Notice.user_id, Notice.actor_id, IS_SHOWN, planner.is_active())
_NOTICES = (
    select(Notice.id, Notice.kind, Notice.answered, FollowRequest.created_at)
    .outerjoin(
        FollowRequest, (REQUEST.source == Notice.actor_id) & (REQUEST.target == Notice.user_id)
    )
    .where(Notice.id.in_(IDS))
)


class Activity(NamedTuple):
    page: Page
    # The kind of each notice, by its entry's key.
    kinds: dict[int, Kind]
    last_seen: int
    unread: set[int]


def of(relation: Relation, actor: Actor, window: Window, direction: Direction = "sent") -> Page:
    return _listing(relation, direction).page(actor.id, window)


def with_set_aside(user_id: int, side: Literal["followers", "following"], window: Window) -> Page:
    """Lists a suspended user's follows, both live and archived. The count is left at 0."""
    rows: list[Any] = []
    with snapshot() as reader:
        for model in (Follow, ArchivedFollow):
            ends = (model.follower_id, model.followee_id)
            owner, member = ends if side == "following" else ends[::-1]
            listing = Listing(model, owner, member, _NOT_DELETED)
            rows += listing.rows(reader, user_id, window)
    rows.sort(key=lambda row: row[0], reverse=not window.oldest_first)
    return Page.cut(list_queries.entries(rows), 0, window)


def activity(actor: Actor, window: Window, last_seen: int | None = None) -> Activity:
    """Lists notices. Later pages pass the `last_seen` of the first, which marked them all read."""
    page = _ACTIVITY.page(actor.id, window)
    entries = {entry.key: entry for entry in page.entries}
    if last_seen is None:
        last_seen = sql.scalar(select(User.last_seen_notice_id).where(User.id == actor.id))
    kinds, unread = {}, set()
    for key, kind, answered, asked_at in sql.rows(_NOTICES, ids=list(entries)) if entries else ():
        kinds[key] = kind
        if key > last_seen and not answered:
            unread.add(key)
        if kind == "request" and asked_at:
            # Asking again within the week brings the first notice back.
            entries[key].at = asked_at
    page.entries = [entry for entry in page.entries if entry.key in kinds]
    return Activity(page, kinds, last_seen, unread)
