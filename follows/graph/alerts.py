"""Whom to tell of a new post: those who rang its author's bell, or that of one of its topics.

The list is in order of user id. So each is on it once, whichever bells they ring during a walk.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from more_itertools import chunked
from sqlalchemy import Executable, select, union_all

from follows.db.connection import Row, snapshot
from follows.db.models import Bell, Follow, FollowRequest, User
from follows.db.parameters import number
from follows.db.records import Window
from follows.graph import readers
from follows.graph.counting import MOST_COUNTED
from follows.store import list_queries
from follows.store.list_queries import IdPage, Query

_PARTS_AT_ONCE = 20


def page(author_id: int, topic_ids: Sequence[int], window: Window) -> IdPage:
    """The author may be `readers.STRANGER`. The result's length is that of the page alone."""
    sources = sorted({author_id, *topic_ids})
    found: dict[int, str | None] = {}
    bounds = list_queries.bounds(window) | {"limit": window.offset + window.limit + 1}
    with snapshot() as reader:
        accepting = set(reader.column(readers.ACCEPTING))
        parts: list[tuple[Any, int]] = [(Bell, one) for one in sources]
        parts += [(FollowRequest, one) for one in sources if one in accepting]
        for some in chunked(parts, _PARTS_AT_ONCE):
            query = _query(tuple(table for table, _ in some), window.oldest_first)
            named = {f"source{n}": source_id for n, (_, source_id) in enumerate(some)}
            found |= reader.mapping(query, author=author_id, **named, **bounds)
    ids = sorted(found, reverse=not window.oldest_first)[window.offset :]
    rows: list[Row] = [(one, one, found[one]) for one in ids[: window.limit + 1]]
    return list_queries.as_id_page(rows, min(len(rows), window.limit), window, with_external=True)


def counted_page(
    author_id: int, topic_ids: Sequence[int], window: Window
) -> tuple[IdPage, int | None]:
    """Also returns how many are to be told in all, or None if that is above `MOST_COUNTED`."""
    found = start = page(author_id, topic_ids, window)
    is_enough = found.next_cursor is None or len(found.ids) >= MOST_COUNTED
    if window.cursor is not None or window.offset or not is_enough:
        start = page(author_id, topic_ids, Window(MOST_COUNTED))
    return found, start.length if start.next_cursor is None else None


@lru_cache(64)
def _query(tables: tuple[Any, ...], oldest_first: bool) -> Executable:
    """Each part reads one page from an index, where one query for all sources would sort them."""
    parts = (_ringers(table, number(f"source{n}"), oldest_first) for n, table in enumerate(tables))
    return union_all(*(select(part.subquery()) for part in parts))


def _ringers(table: Any, source_id: Any, oldest_first: bool) -> Query:
    ringer, source = readers.with_id(table.follower_id), readers.with_id(source_id)
    author = readers.with_id(number("author"))
    counts = readers.tables_of_follows(ringer, source)
    # A bell ends with its follow, so it stands for one. A request only holds the wish for a bell.
    has_rung = counts[Follow] if table is Bell else table.notify & counts[FollowRequest]
    external_id = select(User.external_id).where(User.id == ringer.id).scalar_subquery()
    return (
        select(ringer.id, external_id.label("external_id"))
        .where(table.followee_id == source.id, ringer.id != author.id, has_rung)
        .where(ringer.id > number("cursor") if oldest_first else ringer.id < number("cursor"))
        .where(~readers.mutes(ringer, source), readers.wanted(ringer, author))
        .order_by(ringer.id if oldest_first else ringer.id.desc())
        .limit(number("limit"))
    )
