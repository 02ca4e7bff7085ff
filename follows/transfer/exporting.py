"""Writes a site's follows, requests, blocks, mutes or users as CSV, as of one moment."""

import csv
from collections.abc import Iterator
from typing import Any, Literal, TextIO

from sqlalchemy import select
from sqlalchemy.orm import aliased

from follows.common import clock
from follows.db.connection import Row, snapshot, sql
from follows.db.models import User
from follows.db.parameters import number
from follows.graph.relations import BLOCK, FOLLOW, MUTE, REQUEST
from follows.transfer.options import Rows
from follows.transfer.spreadsheets import as_text

RELATIONS = {"follows": FOLLOW, "requests": REQUEST, "blocks": BLOCK, "mutes": MUTE}
ROLES = {kind: relation.roles for kind, relation in RELATIONS.items()}
# Requests have names of their own, so that an import never takes them for follows.
ROLES["requests"] = ("requester", "requested")
USER_FLAGS = ("private", "hide_lists", "unlisted", "restricted")
USER_COLUMNS = (
    "id", "handle", "name", "created_at", "external_id", "kind", "bio", "portrait_url", "status",
    *USER_FLAGS,
)  # fmt: skip


def export(kind: Rows | Literal["users"], file: TextIO) -> int:
    """Returns the number of rows."""
    if kind == "users":
        header = [*USER_COLUMNS]
        columns = select(User.id, *(getattr(User, name) for name in header))
        rows = walk(columns.where(User.status != "deleted"), User.id)
    else:
        is_hosted = bool(sql.first(select(User.id).where(User.external_id.is_not(None)).limit(1)))
        header = [*(f"{role}_id" for role in ROLES[kind]), "created_at"]
        header += [f"{role}_external_id" for role in ROLES[kind] if is_hosted]
        rows = every_row(kind, with_external_ids=is_hosted)
    writer, count, time = csv.writer(file, lineterminator="\n"), 0, header.index("created_at")
    writer.writerow(header)
    for _, *cells in rows:
        cells = [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
        cells[time] = clock.iso(cells[time])
        writer.writerow(cells)
        count += 1
    return count


def every_row(kind: Rows, with_external_ids: bool = False) -> Iterator[Row]:
    """Each row's own id, its two users and its time, oldest first."""
    relation = RELATIONS[kind]
    query = select(relation.model.id, relation.source, relation.target, relation.model.created_at)
    for end in (relation.source, relation.target) if with_external_ids else ():
        user = aliased(User)
        query = query.add_columns(select(user.external_id).where(user.id == end).scalar_subquery())
    return walk(query, relation.model.id)


def walk(query: Any, key: Any) -> Iterator[Row]:
    """Reads all of a query's rows as of one moment, in the order of `key`, its first column."""
    next_batch, after = query.where(key > number("after")).order_by(key).limit(10_000), -1
    with snapshot(long=True) as reader:
        while batch := reader.rows(next_batch, after=after):
            yield from batch
            after = batch[-1][0]
