"""Whose posts belong in a reader's feed, and which authors they may see elsewhere.

These read SQL and never the cache, whose answers can be 2 s old after a fault.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, String, bindparam, false, null, select, union_all

from follows.accounts import external_ids
from follows.accounts.tokens import digest
from follows.db import planner
from follows.db.connection import Row, snapshot, sql
from follows.db.models import DeletedExternalId, Follow, FollowRequest, User
from follows.db.parameters import IDS, TEXTS, number
from follows.db.records import Profile, Window
from follows.graph import counting, readers
from follows.graph.readers import EACH_USER, STRANGER
from follows.store import list_queries
from follows.store.list_queries import Query

# A number is an id of this site's, and text is an external id.
Name = int | str

MOST_AT_ONCE = 1000

# A request that is being accepted will be a newer follow than any that is there.
_AFTER_ALL_FOLLOWS = 2**62
_READER = readers.with_id(number("reader"))
_NOT_DELETED = select(User.id).where(User.id.in_(IDS), planner.unindexed(User.status) != "deleted")
_JUDGED = select(
    User.id,
    User.external_id,
    readers.visible(_READER, EACH_USER),
    readers.wanted(_READER, EACH_USER),
)
_BY_ID = _JUDGED.where(User.id.in_(IDS))
# It is one statement, so that someone who is deleted or put again meanwhile is in one of its parts.
_BY_EXTERNAL_ID: Executable = union_all(
    _JUDGED.where(User.external_id.in_(TEXTS)),
    select(null(), DeletedExternalId.digest, false(), false()).where(
        DeletedExternalId.digest.in_(bindparam("digests", expanding=True, type_=String))
    ),
)


class Verdict(NamedTuple):
    id: int | None
    external_id: str | None
    visible: bool
    wanted: bool


def user_ids(names: Sequence[Name]) -> dict[Name, int]:
    """The ids of those who are there. Someone who is suspended still is."""
    numbers = [name for name in names if isinstance(name, int)]
    owners = external_ids.owner_ids([name for name in names if isinstance(name, str)])
    there = sql.column(_NOT_DELETED, ids=numbers) if numbers else []
    return dict([*owners.items(), *zip(there, there, strict=True)])


def user_id(name: Name | None) -> int:
    return STRANGER if name is None else user_ids([name]).get(name, STRANGER)


def judge(reader: Name | None, authors: Sequence[Name]) -> dict[Name, Verdict]:
    """How up to `MOST_AT_ONCE` authors stand with the reader. None is a visitor."""
    reader_id = user_id(reader)
    rows = _rows_of(reader_id, set(authors))
    verdicts = {}
    for name in authors:
        own_id, external_id = (name, None) if isinstance(name, int) else (None, name)
        # An author whom the site has never met has nothing to hide.
        found_id, found_external_id, visible, wanted = rows.get(name, (None, None, True, True))
        if found_id is not None:
            own_id, external_id = found_id, external_id or found_external_id
        is_reader = name == reader or found_id == reader_id
        verdicts[name] = Verdict(
            own_id, external_id, is_reader or bool(visible), is_reader or bool(wanted)
        )
    return verdicts


def followed(reader: Name, kind: str | None) -> list[Row]:
    """Whom the reader follows and has not muted, newest first.

    Each row has the follow's key, and the followee's id, external id and kind.
    """
    query = _followed(kind is not None, only_external_ids=False)
    rows = sql.rows(query, reader=user_id(reader), kind=kind)
    return sorted((row for row in rows if row[-1] is not None), reverse=True)


def page_of_followed(
    reader: Profile, kind: str | None, window: Window
) -> tuple[Sequence[Row], int | None]:
    """Returns a page of what `followed` gives, and the whole list's length."""
    given: dict[str, Any] = {"reader": reader.id, "kind": kind}
    # Each part gives its first rows, and the offset is skipped once they are merged.
    bounds = list_queries.bounds(window) | {"limit": window.offset + window.limit + 1, "offset": 0}
    with snapshot() as stored:
        is_accepting = bool(stored.first(readers.ACCEPTING.limit(1)))
        page, counts = _page_of_followed(kind is not None, window.oldest_first, is_accepting)
        rows = sorted(stored.rows(page, **given, **bounds), reverse=not window.oldest_first)
        if counting.is_whole(rows, window):
            return rows, len(rows)
        length = None
        if window.counted and reader.following_count <= counting.MOST_COUNTED:
            parts = [counting.count(stored, count, **given) for count in counts]
            length = None if None in parts else sum(filter(None, parts))
    return rows[window.offset :], length


def followed_external_ids(reader: Name, kind: str) -> list[str]:
    """The same in no order, and with less to read, since every page of a feed asks for it."""
    query = _followed(True, only_external_ids=True)
    return [one for one in sql.column(query, reader=user_id(reader), kind=kind) if one is not None]


def _rows_of(reader_id: int, authors: set[Name]) -> dict[Name, Row]:
    numbers = [name for name in authors if isinstance(name, int)]
    rows = sql.rows(_BY_ID, reader=reader_id, ids=numbers) if numbers else ()
    found: dict[Name, Row] = {row[0]: row for row in rows}
    spellings = {
        name: (name, external_ids.as_imported(name))
        for name in authors
        if isinstance(name, str) and external_ids.is_valid(name)
    }
    if digests := {one: digest(one) for both in spellings.values() for one in both}:
        asked = {"ids": list(digests), "digests": list(digests.values())}
        rows = sql.rows(_BY_EXTERNAL_ID, reader=reader_id, **asked)
        live = {row[1]: row for row in rows if row[0] is not None}
        deleted = {row[1]: row for row in rows if row[0] is None}
        for name, both in spellings.items():
            # An import can bring an id back without clearing its digest, so the live user wins.
            matches = (*map(live.get, both), *(deleted.get(digests[one]) for one in both))
            if row := next(filter(None, matches), None):
                found[name] = row
    return found


@cache
def _followed(of_one_kind: bool, *, only_external_ids: bool) -> Executable:
    parts = _parts(of_one_kind, only_external_ids).items()
    return union_all(*(part.where(table.follower_id == _READER.id) for table, part in parts))


@cache
def _page_of_followed(
    of_one_kind: bool, oldest_first: bool, with_requests: bool
) -> tuple[Executable, list[Executable]]:
    """Builds the statement for a page, and those that count each part of the list."""
    pages, counts = [], []
    for table, part in _parts(of_one_kind, only_external_ids=False).items():
        if table is FollowRequest and not with_requests:
            continue
        key, _, _, kind = part.selected_columns
        kept = part.where(kind.is_not(None))
        if table is Follow:
            listed = list_queries.of_side(kept, "following", oldest_first, owner="reader")
        else:
            listed = list_queries.in_order(kept, table.follower_id, oldest_first, owner="reader")
        pages.append(select(list_queries.windowed(listed, key, oldest_first).subquery()))
        counts.append(counting.query_for(listed))
    return union_all(*pages), counts


def _parts(of_one_kind: bool, only_external_ids: bool) -> dict[Any, Query]:
    """Whoever is followed is visible, since a block ends a follow. So only mutes matter.

    Users are looked up and not joined, which leaves a planner no way to read all of them. The last
    column is null for a follow that is left out.
    """
    parts = {}
    for table, counts in readers.tables_of_follows(_READER, EACH_USER).items():
        followee = select(User.external_id).where(User.id == table.followee_id)
        kept = followee.where(counts, ~readers.mutes(_READER, EACH_USER))
        if of_one_kind:
            kept = kept.where(planner.unindexed(User.kind) == bindparam("kind"))
        if only_external_ids:
            part: Query = select(kept.scalar_subquery()).select_from(table)
        else:
            key = table.id + _AFTER_ALL_FOLLOWS if table is FollowRequest else table.id
            kind = kept.with_only_columns(User.kind).scalar_subquery()
            part = select(key, table.followee_id, followee.scalar_subquery(), kind)
        parts[table] = part
    return parts
