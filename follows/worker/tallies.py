"""Sums the event log into small tables, so that charts and signals never scan a big one."""

from collections import Counter, defaultdict

from more_itertools import chunked
from sqlalchemy import select, update

from follows.common import clock
from follows.db import events
from follows.db.connection import Connection, sql, write
from follows.db.models import HourlyTotal, LogState, User, UserDay
from follows.db.parameters import IDS
from follows.db.portable import add_to_counters
from follows.db.records import PERSON

BATCH = 1000

_TALLIED = select(LogState.tallied, LogState.head)
_THINGS = select(User.id).where(User.id.in_(IDS), User.kind != PERSON)


def catch_up() -> bool:
    """Tallies a batch. Returns whether there is more."""
    tallied, head = sql.rows(_TALLIED)[0]
    return tallied < head and write(_tally_batch) == BATCH


def _tally_batch(connection: Connection) -> int:
    tallied = connection.scalar(_TALLIED.with_for_update())
    batch = events.after(tallied, BATCH, connection)
    hours: dict[int, Counter[str]] = defaultdict(Counter)
    days: dict[tuple[int | None, int], Counter[str]] = defaultdict(Counter)
    made = [event.user_id for event in batch if event.type == "user.created"]
    things = {i for ids in chunked(made, 256) for i in connection.column(_THINGS, ids=ids)}
    for event in batch:
        if event.reason == "import":
            continue
        hour, day = event.created_at // clock.HOUR, event.created_at // clock.DAY
        if event.type == "user.created" and event.user_id not in things:
            hours[hour]["sign_ups"] += 1
        elif event.type in ("follow.created", "follow.deleted"):
            days[event.other_id, day]["followers_change"] += (
                1 if event.type == "follow.created" else -1
            )
            if action := _CHOSEN.get(event.reason):
                hours[hour][action] += 1
                days[event.user_id, day][action] += 1

    no_total = {"sign_ups": 0, "follows": 0, "unfollows": 0}
    no_change = {"followers_change": 0, "follows": 0, "unfollows": 0}
    add_to_counters(
        connection, HourlyTotal, [{"hour": h, **no_total, **n} for h, n in hours.items()]
    )
    add_to_counters(
        connection,
        UserDay,
        [{"user_id": u, "day": d, **no_change, **n} for (u, d), n in days.items()],
    )
    if batch:
        connection.run(update(LogState).values(tallied=batch[-1].position))
    return len(batch)


# What people chose to do, as against what a block or a moderator did to them.
_CHOSEN: dict[str | None, str] = {
    "follow": "follows",
    "accepted": "follows",
    "unfollow": "unfollows",
}
