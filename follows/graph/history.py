"""A user's number of followers over the last days."""

from sqlalchemy import select

from follows.common import clock
from follows.db.connection import sql
from follows.db.models import UserDay
from follows.db.records import Profile

DAYS = 30


def followers_by_day(user: Profile) -> list[tuple[int, int]]:
    """Returns the start of each UTC day with the count at its end, oldest first."""
    today = clock.now() // clock.DAY
    own_days = select(UserDay.day, UserDay.followers_change).filter_by(user_id=user.id)
    changes = sql.mapping(own_days.where(UserDay.day > today - DAYS))
    days, count = [], user.followers_count
    for day in range(today, today - DAYS, -1):
        days.append((day * clock.DAY, max(count, 0)))
        count -= changes.get(day, 0)
    return days[::-1]
