"""Deletes what has outlived its use."""

from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import InstrumentedAttribute

from follows.common import clock
from follows.db import events, planner
from follows.db.connection import Connection, sql, write
from follows.db.models import (
    Attempt,
    BulkAction,
    HeldHandle,
    Job,
    Link,
    Notice,
    Session,
    User,
    UserDay,
)

BATCH = 1000
HISTORY_SECONDS = 90 * clock.DAY

_STILL_SIGNS_IN = HeldHandle.cleared & planner.found(
    select(User.id).where(User.id == HeldHandle.user_id, User.status != "deleted")
)


def sweep() -> bool:
    """Deletes a batch of each kind. Returns whether there may be more."""
    now = clock.now()
    long_ago = now - HISTORY_SECONDS
    # Notices are in time order, so looking at the first few is enough and needs no index.
    first_notices = sql.column(select(Notice.id).order_by(Notice.id).limit(BATCH))
    expired: list[tuple[InstrumentedAttribute[Any], ColumnElement[bool]]] = [
        (Session.id, Session.expires_at <= now),
        (Link.id, Link.expires_at <= now),
        (Attempt.id, Attempt.expires_at <= now),
        (HeldHandle.handle, (HeldHandle.expires_at <= now) & ~_STILL_SIGNS_IN),
        (Job.id, Job.finished_at < long_ago),
        (
            BulkAction.id,
            (BulkAction.state == "preview") & (BulkAction.created_at < now - clock.DAY),
        ),
        (Notice.id, (Notice.id <= max(first_notices, default=0)) & (Notice.created_at < long_ago)),
        (UserDay.user_id, UserDay.day < long_ago // clock.DAY),
    ]
    more = write(events.prune) > 0
    for key, condition in expired:
        if keys := sql.column(select(key).where(condition).limit(BATCH)):
            write(partial(_delete, key=key, condition=condition & key.in_(keys)))
            more |= len(keys) == BATCH
    return more


def _delete(
    connection: Connection, key: InstrumentedAttribute[Any], condition: ColumnElement[bool]
) -> None:
    connection.run(delete(key.class_).where(condition))
