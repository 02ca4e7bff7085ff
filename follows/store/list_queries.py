"""The SQL behind the followers, following and mutuals lists."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute, aliased

from follows.cache.helper import Member
from follows.db import planner
from follows.db.connection import Reader, Row, sql
from follows.db.models import MUTUAL, Follow, User
from follows.db.parameters import IDS, number
from follows.db.records import CARD_COLUMNS, LARGEST_ID, Card, Entry, Page, Profile, Side, Window

Query = Select[*tuple[Any, ...]]

# The value is written out, or the planner could not tell that the partial index applies.
IS_MUTUAL = Follow.state == literal_column(str(MUTUAL))


def member_column(side: Side) -> InstrumentedAttribute[int]:
    return Follow.follower_id if side == "followers" else Follow.followee_id


def owner_column(side: Side) -> InstrumentedAttribute[int]:
    return Follow.followee_id if side == "followers" else Follow.follower_id


def in_order(
    query: Query, own: InstrumentedAttribute[int], oldest_first: bool = False, owner: str = "owner"
) -> Query:
    """Keeps one user's rows, in the order of their list. `owner` names their id's parameter."""
    order = (own, own.class_.id)
    query = query.where(planner.owned_by(own, number(owner)))
    for index in own.class_.__table__.indexes:
        # For a long list MySQL would rather walk a whole table. `of_side` picks a follow's index.
        if own.class_ is not Follow and index.columns.keys()[:2] == [own.key, "id"]:
            query = query.with_hint(own.class_, f"FORCE INDEX ({index.name})", "mysql")
    return query.order_by(*(column if oldest_first else column.desc() for column in order))


def of_side(query: Query, side: Side, oldest_first: bool = False, owner: str = "owner") -> Query:
    """The same for a query on `follows`."""
    query = in_order(query, owner_column(side), oldest_first, owner)
    if side == "mutuals":
        query = query.where(IS_MUTUAL)
    # For a very large account MySQL would rather walk the whole table in id order.
    return query.with_hint(Follow, f"FORCE INDEX (ix_follows_{side})", "mysql")


def windowed(query: Query, key: SQLColumnExpression[int], oldest_first: bool) -> Query:
    """Limits an ordered query to one page. Run it with the parameters that `bounds` gives."""
    after_cursor = key > number("cursor") if oldest_first else key < number("cursor")
    return query.where(after_cursor).limit(number("limit")).offset(number("offset"))


def bounds(window: Window) -> dict[str, int]:
    start = 0 if window.oldest_first else LARGEST_ID
    cursor = start if window.cursor is None else window.cursor
    return {"cursor": cursor, "limit": window.limit + 1, "offset": window.offset}


@cache
def page_query(rows: Query, side: Side, oldest_first: bool) -> Query:
    """`rows` is what `entries_query` or `ids_query` gives."""
    return windowed(of_side(rows, side, oldest_first), Follow.id, oldest_first)


def page(owner: Profile, side: Side, window: Window) -> Page:
    query = page_query(entries_query(side), side, window.oldest_first)
    rows = sql.rows(query, owner=owner.id, **bounds(window))
    return Page.cut(entries(rows), _length(rows, owner, side, window), window)


def entries(rows: Sequence[Row]) -> list[Entry]:
    return [Entry(row[0], row[1], row[2], Card(*row[3:_END_OF_CARD])) for row in rows]


_END_OF_CARD = 3 + len(CARD_COLUMNS)


@cache
def entries_query(side: Side) -> Query:
    """Each row ends with the list's length, so that the two come from one statement."""
    columns = (Follow.id, Follow.created_at, IS_MUTUAL, *CARD_COLUMNS)
    query = select(*columns, _owners_column(f"{side}_count"))
    return query.join_from(Follow, User, User.id == member_column(side))


@cache
def ids_query(side: Side, with_external: bool) -> Query:
    member = member_column(side)
    external = select(User.external_id).where(User.id == member).scalar_subquery()
    columns = (member, external) if with_external else (member,)
    return select(Follow.id, *columns, _owners_column(f"{side}_count"))


def with_keys(rows: Query, owner_id: int, keys: list[int], reader: Reader = sql) -> list[Row]:
    """Returns these follows in the order given, without those that have ended meanwhile."""
    read = reader.rows(rows.where(Follow.id.in_(IDS)), owner=owner_id, ids=keys) if keys else ()
    found = {row[0]: row for row in read}
    return [found[key] for key in keys if key in found]


class IdPage(NamedTuple):
    ids: list[int]
    length: int | None
    next_cursor: int | None
    external_ids: list[str | None] | None


def id_page(owner: Profile, side: Side, window: Window, with_external: bool = False) -> IdPage:
    query = page_query(ids_query(side, with_external), side, window.oldest_first)
    rows = sql.rows(query, owner=owner.id, **bounds(window))
    return as_id_page(rows, _length(rows, owner, side, window), window, with_external)


def as_id_page(
    rows: Sequence[Row], length: int | None, window: Window, with_external: bool
) -> IdPage:
    """Each row begins with its key, its user's id and, if wanted, their external id."""
    shown = rows[: window.limit]
    return IdPage(
        [row[1] for row in shown],
        length,
        shown[-1][0] if len(rows) > window.limit else None,
        [row[2] for row in shown] if with_external else None,
    )


@cache
def members_query(side: Side) -> Query:
    columns = (
        Follow.id,
        Follow.created_at,
        IS_MUTUAL,
        member_column(side),
        _owners_column("version"),
    )
    return of_side(select(*columns), side).limit(number("limit"))


def newest_members(
    owner: Profile, side: Side, limit: int, reader: Reader = sql
) -> list[Member] | None:
    """Reads the start of a list for the cache, or returns None if it has changed since `owner`."""
    rows = reader.rows(members_query(side), owner=owner.id, limit=limit)
    unchanged = rows[0][-1] == owner.version if rows else owner.count(side) == 0
    return [Member(*row[:-1]) for row in rows] if unchanged else None


def _length(rows: Sequence[Row], owner: Profile, side: Side, window: Window) -> int:
    if rows:
        return int(rows[0][-1])
    return owner.count(side) if window.cursor is not None or window.offset else 0


def _owners_column(column: str) -> ColumnElement[int]:
    # Each call makes its own alias, because the first use of a shared one is not thread-safe.
    owner = aliased(User, name="owner")
    return select(getattr(owner, column)).where(owner.id == number("owner")).scalar_subquery()
