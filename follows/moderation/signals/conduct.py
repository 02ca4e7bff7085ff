"""Signals about single accounts: bursts of follows, churn, and blocks and reports."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import ColumnElement, func, select

from follows.common import clock
from follows.db import planner
from follows.db.connection import Row, sql
from follows.db.models import Block, Event, Report, User, UserDay
from follows.db.parameters import number
from follows.moderation.signals.findings import Evidence, Finding, Kind, is_person

DAYS = 3
BURST_FOLLOWS = 50
BURST_SECONDS = 10 * clock.MINUTE
CHURN_UNFOLLOWS = 20
BLOCKERS = 5
REPORTERS = 3
BLOCKS_COUNT_FOR_SECONDS = 7 * clock.DAY
# These bound the work.
MOST_ACCOUNTS = 200
MOST_EVENTS = 1000

_FOLLOWS_AND_UNFOLLOWS = (
    select(Event.reason, Event.other_id, Event.created_at)
    .where(Event.user_id == number("user"), Event.created_at >= number("since"))
    .where(Event.type.like("follow.%"), Event.reason.in_(["follow", "unfollow"]))
    .where(is_person(Event.other_id))
    .order_by(Event.id.desc())
    .limit(MOST_EVENTS)
)


def find(explained: Collection[int]) -> Iterator[Finding]:
    """The bursts of the accounts in `explained` are in another signal already."""
    follows, unfollows = func.sum(UserDay.follows), func.sum(UserDay.unfollows)
    bursts = {
        user_id: f"{peak:,} follows within 10 minutes"
        for user_id, history in _histories(follows, BURST_FOLLOWS, explained)
        if (peak := _most_in_one_burst(history)) >= BURST_FOLLOWS
    }
    yield from _finding(
        "burst", f"Followed {BURST_FOLLOWS} or more people within 10 minutes.", bursts
    )
    churn = {
        user_id: f"Followed and then unfollowed {undone:,} times"
        for user_id, history in _histories(unfollows, CHURN_UNFOLLOWS, ())
        if (undone := _count_undone(history)) >= CHURN_UNFOLLOWS
    }
    summary = f"Followed and unfollowed again {CHURN_UNFOLLOWS} or more times in {DAYS} days."
    yield from _finding("churn", summary, churn)
    yield from complaints()


def complaints() -> Iterator[Finding]:
    summary = f"Blocked by {BLOCKERS} or more people in a week, or reported by {REPORTERS} or more."
    yield from _finding("complaints", summary, _complaints())


def _finding(kind: Kind, summary: str, members: dict[int, str]) -> Iterator[Finding]:
    if members:
        yield Finding(kind, kind, Evidence(summary), members)


def _histories(
    total: ColumnElement[int], fewest: int, excluded: Collection[int]
) -> Iterator[tuple[int, Sequence[Row]]]:
    """Yields each user whose `total` is high enough, with their (un)follows, oldest first."""
    first_day = clock.now() // clock.DAY - DAYS + 1
    busiest = (
        select(UserDay.user_id)
        .where(UserDay.day >= first_day)
        .group_by(UserDay.user_id)
        .having(total >= fewest)
        .order_by(total.desc())
        .limit(MOST_ACCOUNTS + len(excluded))
        .subquery()
    )
    active = select(busiest.c.user_id).join(User, User.id == busiest.c.user_id)
    ids = [i for i in sql.column(active.where(User.status == "active")) if i not in excluded]
    for user_id in ids[:MOST_ACCOUNTS]:
        yield (
            user_id,
            sql.rows(_FOLLOWS_AND_UNFOLLOWS, user=user_id, since=first_day * clock.DAY)[::-1],
        )


def _most_in_one_burst(history: Sequence[Row]) -> int:
    times = sorted(at for reason, _, at in history if reason == "follow")
    return max(
        (bisect_left(times, at + BURST_SECONDS) - i for i, at in enumerate(times)), default=0
    )


def _count_undone(history: Sequence[Row]) -> int:
    followed, undone = set(), 0
    for reason, other_id, _ in history:
        if reason == "follow":
            followed.add(other_id)
        elif other_id in followed:
            undone += 1
    return undone


def _complaints() -> dict[int, str]:
    """It gives only numbers, because moderators may not see who blocks whom."""
    recent = Block.created_at > clock.now() - BLOCKS_COUNT_FOR_SECONDS
    blockers, reporters = func.count(), func.count(Report.reporter_id.distinct())
    blocked = select(Block.blocked_id, blockers).where(recent).group_by(Block.blocked_id)
    # Reports about staff are for admins, and every moderator reads the signals.
    reported = select(Report.user_id, reporters).join(User, User.id == Report.user_id)
    reported = reported.where(Report.status == "open", planner.unindexed(User.role) == "user")
    blocks = sql.mapping(
        blocked.having(blockers >= BLOCKERS).order_by(blockers.desc()).limit(MOST_ACCOUNTS)
    )
    reports = sql.mapping(
        reported.group_by(Report.user_id)
        .having(reporters >= REPORTERS)
        .order_by(reporters.desc())
        .limit(MOST_ACCOUNTS)
    )
    return {
        user_id: ", ".join(
            f"{words} by {counts[user_id]:,} people"
            for words, counts in (("blocked", blocks), ("reported", reports))
            if user_id in counts
        ).capitalize()
        for user_id in blocks.keys() | reports.keys()
    }
