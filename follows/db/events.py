"""The event log.

Ids do not commit in order on MySQL or PostgreSQL, so a reader that followed them would skip
rows. Readers follow `position`, which is given only to committed events, under one lock.
"""

import secrets
import time
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select, update

from follows.common import clock
from follows.db.connection import Connection, Reader, sql, write
from follows.db.models import Event, LogState
from follows.db.parameters import number

BATCH = 5000
KEPT_SECONDS = 30 * clock.DAY

# Each relation of `graph.relations` adds two more. `graph.event_feed.TYPES` has them all.
Type = Literal[
    "follow.created", "follow.updated", "follow.deleted", "archived_follow.deleted",
    "user.created", "user.updated", "user.suspended", "user.restored", "user.deleted",
    "reset",
]  # fmt: skip
Reason = Literal[
    "follow", "unfollow", "accepted", "declined", "withdrawn", "removed",
    "block", "suspension", "restoration", "deletion", "import", "bell-on", "bell-off",
]  # fmt: skip


class Logged(NamedTuple):
    position: int
    stamp: int
    type: Type
    user_id: int | None
    other_id: int | None
    reason: Reason | None
    created_at: int
    notified_id: int | None
    id: int


class Bounds(NamedTuple):
    oldest: int
    head: int


APPEND = insert(Event)
_BOUNDS = select(LogState.oldest, LogState.head)
_UNNUMBERED = (
    select(Event.id, Event.type, Event.created_at)
    .where(Event.position.is_(None))
    .order_by(Event.id)
    .limit(number("limit"))
)
_NUMBER = (
    update(Event)
    .where(Event.id.between(number("first"), number("last")))
    .values(position=Event.id + number("shift"), stamp=number("new_stamp"))
)
_LOCK_BOUNDS = _BOUNDS.with_for_update()
_AFTER = (
    select(*(getattr(Event, name) for name in Logged._fields))
    .where(Event.position > number("after"))
    .order_by(Event.position)
    .limit(number("limit"))
)


def bounds(reader: Reader = sql) -> Bounds:
    return Bounds(*reader.rows(_BOUNDS)[0])


def after(position: int, limit: int, reader: Reader = sql) -> list[Logged]:
    return [Logged(*row) for row in reader.rows(_AFTER, after=position, limit=limit)]


def lag_seconds() -> int:
    """How long the oldest committed event has waited for its position."""
    waiting = sql.first(_UNNUMBERED, limit=1)
    return max(0, clock.now() - waiting[2]) if waiting else 0


def number_committed() -> None:
    """Gives a position to every event that was committed before the call."""
    if sql.first(_UNNUMBERED, limit=1):
        while write(_number_batch) == BATCH:
            pass


def _number_batch(connection: Connection) -> int:
    oldest, head = connection.rows(_LOCK_BOUNDS)[0]
    waiting = connection.rows(_UNNUMBERED, limit=BATCH)
    shifts = []
    for position, (event_id, kind, _) in enumerate(waiting, head + 1):
        shifts.append((position - event_id, event_id))
        if kind == "reset":
            oldest = position
    # Consecutive ids share a shift, so one UPDATE serves the run and touches no unseen row.
    stamp = secrets.randbits(48)
    runs = []
    for shift, run in groupby(shifts, key=lambda pair: pair[0]):
        ids = [event_id for _, event_id in run]
        runs.append({"first": ids[0], "last": ids[-1], "shift": shift, "new_stamp": stamp})
    connection.run_many(_NUMBER, runs)
    connection.run(update(LogState).values(oldest=oldest, head=head + len(waiting)))
    return len(waiting)


def append_reset(connection: Connection) -> None:
    """For changes made in bulk: the cache goes cold, and readers need a new snapshot."""
    connection.run(APPEND, type="reset", created_at=clock.now())


def restart_after_restore(connection: Connection) -> None:
    """Moves past every position that the lost part of the log can have reached.

    No log grows by a million events a second, so the time in microseconds is beyond them all.
    """
    _, head = connection.rows(_LOCK_BOUNDS)[0]
    position = max(head, time.time_ns() // 1000)
    connection.run(update(LogState).values(oldest=position, head=position))
    append_reset(connection)


def prune(connection: Connection) -> int:
    """Drops a batch of old events. The newest stays, for the cache's marker to be checked by."""
    oldest, head = connection.rows(_LOCK_BOUNDS)[0]
    cutoff = clock.now() - KEPT_SECONDS
    first = after(0, 1, connection)
    if not first or first[0].created_at >= cutoff:
        return 0
    batch = after(0, BATCH, connection)
    old = list(takewhile(lambda event: event.created_at < cutoff and event.position < head, batch))
    if old:
        connection.run(delete(Event).where(Event.position <= old[-1].position))
        connection.run(update(LogState).values(oldest=max(oldest, old[-1].position), head=head))
    return len(old)
