"""Reports: filing one, the moderators' queue, and closing them."""

from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, func, insert, select, true, update

from follows import clock, text
from follows.accounts import callers, portraits, throttle
from follows.accounts.callers import Actor, Caller
from follows.db import audit
from follows.db.connection import sql
from follows.db.models import Report, User
from follows.db.records import Profile
from follows.errors import Invalid, NotFound
from follows.graph import blocks
from follows.moderation import reasons
from follows.store import reads
from follows.store.transaction import Transaction, transactional

Category = Literal["spam", "harassment", "impersonation", "offensive", "other"]
Outcome = Literal["resolved", "dismissed"]
Status = Literal["open", "resolved", "dismissed"]

LONGEST_COMMENT = 1000
SHOWN_PER_ACCOUNT = 20
DAILY_LIMIT = throttle.Limit("too-many-reports", 50, clock.DAY, "You can send 50 reports a day.")


class Filed(NamedTuple):
    """`handle`, `name`, `bio` and the portrait are the reported account's, as they were."""

    id: int
    reporter_id: int
    user_id: int
    category: Category
    comment: str
    status: Status
    created_at: int
    handle: str
    name: str
    bio: str
    has_portrait: bool


class Case(NamedTuple):
    """The reports about one account, newest first."""

    user: Profile
    total: int
    reports: list[Filed]


_FILED = select(*(getattr(Report, n) for n in Filed._fields[:-1]), Report.portrait.is_not(None))


def create(
    tx: Transaction, actor: Actor, user_id: int, category: Category, comment: str, *, block: bool
) -> int:
    """Returns the report's id. A block in either direction is no obstacle."""
    tx.lock(actor.id, user_id)
    tx.active_person(actor.id)
    if user_id == actor.id:
        raise Invalid("user_id", "self-report", "Cannot report yourself.")
    comment = text.paragraphs("comment", comment, LONGEST_COMMENT)
    # It may have been suspended while the report was written, and the suspension may be lifted.
    user = tx.user(user_id)
    throttle.spend(tx, DAILY_LIMIT, actor.id)
    if block:
        blocks.create(tx, actor, user_id)
    return tx.insert(
        insert(Report),
        reporter_id=actor.id,
        user_id=user_id,
        category=category,
        comment=comment,
        created_at=tx.now,
        handle=user.handle or "",
        name=user.name,
        bio=user.bio,
        portrait=portraits.image_of(user_id, tx),
    )


file = transactional(create)


def queue(caller: Caller, status: Status, offset: int, limit: int) -> list[Case]:
    """The most reported account first, then the one that has waited longest."""
    grouped = (
        select(Report.user_id, func.count())
        .where(Report.status == status, _handled_by(caller))
        .group_by(Report.user_id)
        .order_by(func.count().desc(), func.min(Report.id))
    )
    totals = sql.mapping(grouped.offset(offset).limit(limit))
    users = reads.stored_profiles(list(totals))
    return [Case(users[i], total, about(caller, i, status)) for i, total in totals.items()]


def about(caller: Caller, user_id: int, status: Status | None = None) -> list[Filed]:
    query = _FILED.where(Report.user_id == user_id, _handled_by(caller))
    if status:
        query = query.where(Report.status == status)
    return [
        Filed(*row) for row in sql.rows(query.order_by(Report.id.desc()).limit(SHOWN_PER_ACCOUNT))
    ]


def totals(caller: Caller, status: Status = "open") -> tuple[int, int]:
    """How many reports there are, and about how many accounts."""
    query = select(func.count(), func.count(Report.user_id.distinct()))
    reports, accounts = sql.rows(query.where(Report.status == status, _handled_by(caller)))[0]
    return reports, accounts


def portrait(caller: Caller, report_id: int) -> bytes:
    image = sql.scalar(select(Report.portrait).where(Report.id == report_id, _handled_by(caller)))
    if image is None:
        raise NotFound("no-portrait", "This report has no portrait.")
    return bytes(image)


@transactional
def close(
    tx: Transaction, caller: Caller, user_id: int, outcome: Outcome, reason: str, up_to: int
) -> int:
    """Returns how many. `up_to` spares the reports that came after the moderator looked."""
    user = tx.user(user_id)
    if not caller.is_admin:
        callers.require_authority_over(caller, user)
    reason = reasons.required(reason)
    seen = (Report.user_id == user_id) & (Report.status == "open") & (Report.id <= up_to)
    if not (closed := tx.run(update(Report).where(seen).values(status=outcome))):
        raise NotFound("no-open-reports", "This account has no open reports.")
    action: audit.Action = "resolve-reports" if outcome == "resolved" else "dismiss-reports"
    audit.append(tx, caller.author, action, reason, user_id=user_id, detail=str(closed))
    return closed


def _handled_by(caller: Caller) -> ColumnElement[bool]:
    """A moderator must not learn who reported them or a colleague."""
    if caller.is_admin:
        return true()
    return Report.user_id.not_in(select(User.id).where(User.role.in_(["moderator", "admin"])))
