"""What moderators read of the past: the audit log, and a user's recent follows."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from follows.accounts.callers import Caller
from follows.common import clock
from follows.db import audit, events
from follows.db.connection import sql
from follows.db.models import AuditEntry, BulkMember, Event, User
from follows.db.records import LARGEST_ID
from follows.moderation import bulk_outcomes

RECENT_CHANGES = 20
# The detail of a removed follow is this and the followee's id.
OF_USER = "of user "


class Entry(NamedTuple):
    id: int
    actor_id: int | None
    actor: str
    action: audit.Action
    user_id: int | None
    bulk_id: int | None
    detail: str
    reason: str
    created_at: int

    @property
    def followee_id(self) -> int | None:
        return int(self.detail.removeprefix(OF_USER)) if self.action == "remove-follow" else None

    @property
    def named_ids(self) -> list[int]:
        return [i for i in (self.actor_id, self.user_id, self.followee_id) if i is not None]


class Tallied(NamedTuple):
    entry: Entry
    # For the entry of a bulk action or of its undo, this counts what it did.
    tally: bulk_outcomes.Tally | None


class AuditFilter(NamedTuple):
    action: audit.Action | None = None
    actor_id: int | None = None
    user_id: int | None = None
    bulk_id: int | None = None
    since: date | None = None
    until: date | None = None


class Change(NamedTuple):
    id: int
    type: events.Type
    follower_id: int
    followee_id: int
    reason: events.Reason | None
    created_at: int


_ENTRIES = select(*(getattr(AuditEntry, name) for name in Entry._fields))
# A note or a verdict can name a reporter.
_MAY_NAME_A_REPORTER = AuditEntry.action.in_(["note", "resolve-reports", "dismiss-reports"])
_IS_ABOUT_STAFF = select(User.role).where(User.id == AuditEntry.user_id).scalar_subquery() != "user"
_CHANGES = (
    select(Event.id, Event.type, Event.user_id, Event.other_id, Event.reason, Event.created_at)
    .where(Event.type.in_(["follow.created", "follow.deleted"]))
    .order_by(Event.id.desc())
    .limit(RECENT_CHANGES)
)


def audit_page(
    reader: Caller, only: AuditFilter, cursor: int | None, limit: int
) -> tuple[list[Tallied], int | None]:
    """Returns a page of the audit log, newest first, and the next cursor.

    A user's entries include the bulk actions that changed them, and removed follows of them.
    """
    conditions = [AuditEntry.id < (LARGEST_ID if cursor is None else cursor), _shown_to(reader)]
    if only.action:
        conditions.append(AuditEntry.action == only.action)
    if only.actor_id is not None:
        conditions.append(AuditEntry.actor_id == only.actor_id)
    if only.user_id is not None:
        conditions.append(_concerns(only.user_id))
    if only.bulk_id is not None:
        conditions.append(_of_bulk_actions([only.bulk_id]))
    if only.since:
        conditions.append(AuditEntry.created_at >= _start_of(only.since))
    if only.until:
        conditions.append(AuditEntry.created_at < _start_of(only.until) + clock.DAY)
    rows = sql.rows(_ENTRIES.where(*conditions).order_by(AuditEntry.id.desc()).limit(limit + 1))
    entries = [Entry(*row) for row in rows[:limit]]
    outcomes = bulk_outcomes.of({entry.bulk_id for entry in entries if entry.bulk_id})
    found = [_tallied(entry, outcomes.get(entry.bulk_id or 0)) for entry in entries]
    return found, entries[-1].id if rows[limit:] else None


def recent_changes(user_id: int) -> list[Change]:
    """Returns follows and unfollows, newest first. A block is secret, so it reads as a removal."""
    rows = [
        row for end in (Event.user_id, Event.other_id)
        for row in sql.rows(_CHANGES.where(end == user_id))
    ]  # fmt: skip
    changes = [Change(*row) for row in sorted(rows, reverse=True)[:RECENT_CHANGES]]
    return [c._replace(reason="removed") if c.reason == "block" else c for c in changes]


def _shown_to(reader: Caller) -> ColumnElement[bool]:
    """Notes and verdicts on staff are for admins, who do not see what others wrote about them."""
    if not reader.is_admin:
        return ~(_MAY_NAME_A_REPORTER & _IS_ABOUT_STAFF)
    by_another = AuditEntry.actor_id != reader.user_id
    return ~(_MAY_NAME_A_REPORTER & (AuditEntry.user_id == reader.user_id) & by_another)


def _tallied(entry: Entry, outcome: bulk_outcomes.Outcome | None) -> Tallied:
    if outcome is None:
        return Tallied(entry, None)
    tally = outcome.undo if entry.action == "undo" else outcome.run
    return Tallied(entry._replace(detail=str(tally.changed)), tally)


def _concerns(user_id: int) -> ColumnElement[bool]:
    as_followee = (AuditEntry.action == "remove-follow") & (
        AuditEntry.detail == f"{OF_USER}{user_id}"
    )
    concerns = (AuditEntry.user_id == user_id) | as_followee
    changed_by = select(BulkMember.bulk_id, BulkMember.state).where(
        BulkMember.user_id == user_id, BulkMember.state.in_(bulk_outcomes.CHANGED)
    )
    if states := sql.mapping(changed_by):
        undone = [i for i, state in states.items() if state in bulk_outcomes.REVERTED]
        reached = (AuditEntry.action != "undo") | AuditEntry.bulk_id.in_(undone)
        concerns |= _of_bulk_actions(list(states)) & reached
    return concerns


def _of_bulk_actions(bulk_ids: list[int]) -> ColumnElement[bool]:
    # Their entries name no user, which lets the index on the user find them.
    return AuditEntry.user_id.is_(None) & AuditEntry.bulk_id.in_(bulk_ids)


def _start_of(day: date) -> int:
    return (day - date(1970, 1, 1)).days * clock.DAY
