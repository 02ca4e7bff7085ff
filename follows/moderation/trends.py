"""The overview's figures, read from the small tables that the worker tallies."""

from collections import Counter
from typing import Literal, NamedTuple

from sqlalchemy import select

from follows.common import clock
from follows.db.connection import sql
from follows.db.models import HourlyTotal, UserDay
from follows.db.records import Profile
from follows.moderation.signals.findings import is_person
from follows.store import reads

Span = Literal["hours", "days"]

# The length of a period in hours, and how many are shown.
_PERIODS: dict[Span, tuple[int, int]] = {"hours": (1, 48), "days": (24, 30)}
GAINERS = 8


class Period(NamedTuple):
    start: int
    sign_ups: int
    follows: int
    unfollows: int


def totals(span: Span) -> list[Period]:
    """Returns the periods oldest first, ending with the current UTC hour or day."""
    hours, shown = _PERIODS[span]
    last = clock.now() // clock.HOUR // hours
    sums = {period: [0, 0, 0] for period in range(last - shown + 1, last + 1)}
    query = select(
        HourlyTotal.hour, HourlyTotal.sign_ups, HourlyTotal.follows, HourlyTotal.unfollows
    ).where(HourlyTotal.hour.between(min(sums) * hours, (last + 1) * hours - 1))
    for hour, *counts in sql.rows(query):
        sums[hour // hours] = [a + b for a, b in zip(sums[hour // hours], counts, strict=True)]
    return [Period(period * hours * clock.HOUR, *counts) for period, counts in sums.items()]


def fastest_growing() -> list[tuple[Profile, int]]:
    """Ranks active people by the followers that they have gained since the start of yesterday."""
    today = clock.now() // clock.DAY
    days = (today - 1, today)
    people = select(UserDay.user_id).where(is_person(UserDay.user_id))
    best = people.order_by(UserDay.followers_change.desc()).limit(8 * GAINERS)
    ids = {i for day in days for i in sql.column(best.where(UserDay.day == day))}
    gains = Counter[int]()
    changes = select(UserDay.user_id, UserDay.followers_change)
    for user_id, change in sql.rows(changes.where(UserDay.user_id.in_(ids), UserDay.day.in_(days))):
        gains[user_id] += change
    users = reads.stored_profiles(list(+gains))
    ranked = [(users[i], gain) for i, gain in (+gains).most_common() if users[i].active]
    return ranked[:GAINERS]
