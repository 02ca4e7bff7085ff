"""Reports: filing one, the moderators' queue, and closing them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import BigInteger, ColumnElement, Select, func, insert, select, update

from follows.accounts import callers, features, portraits, throttle, typed_text
from follows.accounts.callers import Actor, Caller
from follows.common import clock
from follows.db import audit
from follows.db.connection import sql
from follows.db.models import Report, User
from follows.db.records import Profile
from follows.errors import Forbidden, Invalid, NotFound
from follows.graph import one_sided
from follows.graph.relations import BLOCK
from follows.i18n import _, translatable
from follows.moderation import reasons
from follows.moderation.signals import board
from follows.store import reads
from follows.store.transaction import Transaction, transactional

Category = Literal["spam", "harassment", "impersonation", "offensive", "other"]
Outcome = Literal["resolved", "dismissed"]
Status = Literal["open", "resolved", "dismissed"]

LONGEST_COMMENT = 1000
SHOWN_PER_ACCOUNT = 20
DAILY_LIMIT = throttle.Limit(
    "too-many-reports", 50, clock.DAY, translatable("You can send 50 reports a day.")
)


class Filed(NamedTuple):
    """`handle`, `name`, `bio` and the portrait are the reported account's, as they were."""

    id: int
    # It is None for the reported admin, who is shown the report if there is no other admin.
    reporter_id: int | None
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


class Rank(NamedTuple):
    """An account's place in the queue."""

    user_id: int
    total: int
    reporters: int
    first_id: int


class Read(NamedTuple):
    """The reports that a moderator has read: those between two ids, and among any `ids`."""

    down_to: int
    up_to: int
    ids: list[int]


class Closed(Struct):
    closed: int
    still_open: int


_FILED = select(*(getattr(Report, n) for n in Filed._fields[:-1]), Report.portrait.is_not(None))


def create(
    tx: Transaction, actor: Actor, user_id: int, category: Category, comment: str, *, block: bool
) -> int:
    """Returns the report's id. A block in either direction is no obstacle.

    A report that is the same as an open one, down to the profile that it keeps, is that one.
    """
    features.require("reports", actor)
    tx.lock(actor.id, user_id)
    tx.active_person(actor.id)
    if user_id == actor.id:
        raise Invalid("user_id", "self-report", _("Cannot report yourself."))
    comment = checked_comment(comment)
    # It may have been suspended while the report was written, and the suspension may be lifted.
    user = tx.user(user_id)
    if block:
        one_sided.create(tx, BLOCK, actor, user_id)
    report = {
        "reporter_id": actor.id,
        "user_id": user_id,
        "category": category,
        "comment": comment,
        "handle": user.handle or "",
        "name": user.name,
        "bio": user.bio,
        "portrait": portraits.image_of(user_id, tx),
    }
    if same := tx.column(select(Report.id).filter_by(status="open", **report).limit(1)):
        return int(same[0])
    throttle.spend(tx, DAILY_LIMIT, actor.id)
    return tx.insert(insert(Report), created_at=tx.now, **report)


file = transactional(create)


def ranked(caller: Caller, status: Status, after: tuple[int, int] | None, limit: int) -> list[Rank]:
    """Orders the queue: the most reporters first, and then the longest wait.

    `after` holds the `reporters` and `first_id` of the last account on the page before. Unlike an
    offset, it skips nobody when a case is closed meanwhile.
    """
    # PostgreSQL would otherwise cast the cursor's number to 32 bits.
    reporters = func.count(Report.reporter_id.distinct(), type_=BigInteger)
    first_id = func.min(Report.id)
    grouped = (
        select(Report.user_id, func.count(), reporters, first_id)
        .where(Report.status == status, _handled_by(caller))
        .group_by(Report.user_id)
        .order_by(reporters.desc(), first_id)
    )
    if after:
        tied = (reporters == after[0]) & (first_id > after[1])
        grouped = grouped.having((reporters < after[0]) | tied)
    return [Rank(*row) for row in sql.rows(grouped.limit(limit))]


def reporter_ids(filed: Iterable[Filed]) -> list[int]:
    return [report.reporter_id for report in filed if report.reporter_id is not None]


def cases(caller: Caller, status: Status, ranks: list[Rank]) -> list[Case]:
    users = reads.stored_profiles([rank.user_id for rank in ranks])
    return [Case(users[r.user_id], r.total, about(caller, r.user_id, status)) for r in ranks]


def about(caller: Caller, user_id: int, status: Status | None = None) -> list[Filed]:
    """Returns some reports, newest first. Each reporter gets one in before any gets a second."""
    turn = func.row_number().over(partition_by=Report.reporter_id, order_by=Report.id.desc())
    turns = select(Report.id, turn.label("turn")).where(*_about(caller, user_id, status)).subquery()
    chosen = select(turns.c.id).order_by(turns.c.turn, turns.c.id.desc()).limit(SHOWN_PER_ACCOUNT)
    if not (ids := sql.column(chosen)):
        return []
    rows = sql.rows(_FILED.where(Report.id.in_(ids)).order_by(Report.id.desc()))
    return [_as_shown_to(caller, Filed(*row)) for row in rows]


def page_about(
    caller: Caller, user_id: int, status: Status | None, cursor: int | None, limit: int
) -> tuple[list[Filed], int | None]:
    """Returns a page of the reports about one account, newest first, and the next cursor."""
    query = _FILED.where(*_about(caller, user_id, status))
    if cursor is not None:
        query = query.where(Report.id < cursor)
    rows = sql.rows(query.order_by(Report.id.desc()).limit(limit + 1))
    found = [_as_shown_to(caller, Filed(*row)) for row in rows]
    return found[:limit], found[limit - 1].id if found[limit:] else None


def counts_about(caller: Caller, user_id: int) -> dict[Status, int]:
    query = select(Report.status, func.count()).group_by(Report.status)
    return sql.mapping(query.where(*_about(caller, user_id, None)))


def totals(caller: Caller, status: Status = "open") -> tuple[int, int]:
    """Returns how many reports there are, and about how many accounts."""
    query = select(func.count(), func.count(Report.user_id.distinct()))
    reports, accounts = sql.rows(query.where(Report.status == status, _handled_by(caller)))[0]
    return reports, accounts


def portrait(caller: Caller, report_id: int) -> bytes:
    image = sql.scalar(select(Report.portrait).where(Report.id == report_id, _handled_by(caller)))
    if image is None:
        raise NotFound("no-portrait", "This report has no portrait.")
    return bytes(image)


def close(caller: Caller, user_id: int, outcome: Outcome, reason: str, read: Read) -> Closed:
    """Closes the reports that the moderator has read, and takes them out of the signals."""
    closed = _close(caller, user_id, outcome, reason, read)
    if board.evidence_for([user_id]):
        board.recount_complaints()
    return closed


@transactional
def _close(
    tx: Transaction, caller: Caller, user_id: int, outcome: Outcome, reason: str, read: Read
) -> Closed:
    user = tx.user(user_id)
    if not caller.is_admin:
        callers.require_authority_over(caller, user)
    elif user_id == caller.user_id and tx.first(_other_admins(caller).limit(1)):
        raise Forbidden("forbidden", "Another admin decides on reports about you.")
    reason = reasons.required(reason)
    is_open = (Report.user_id == user_id) & (Report.status == "open")
    was_read = update(Report).where(is_open, Report.id.between(read.down_to, read.up_to))
    if read.ids:
        was_read = was_read.where(Report.id.in_(read.ids))
    closed = tx.run(was_read.values(status=outcome))
    left = tx.scalar(select(func.count()).where(is_open))
    if not closed:
        why = "Those reports are closed already." if left else "There are no open reports about it."
        raise NotFound("no-open-reports", why)
    action: audit.Action = "resolve-reports" if outcome == "resolved" else "dismiss-reports"
    audit.append(tx, caller.author, action, reason, user_id=user_id, detail=str(closed))
    return Closed(closed, left)


def _about(caller: Caller, user_id: int, status: Status | None) -> list[ColumnElement[bool]]:
    of_status = [Report.status == status] if status else []
    return [Report.user_id == user_id, _handled_by(caller), *of_status]


def _handled_by(caller: Caller) -> ColumnElement[bool]:
    """Reports about staff go to admins. An admin gets those about themselves only as the last."""
    if not caller.is_admin:
        return Report.user_id.not_in(select(User.id).where(User.role.in_(["moderator", "admin"])))
    return (Report.user_id != caller.user_id) | ~_other_admins(caller).exists()


def _other_admins(caller: Caller) -> Select[int]:
    return select(User.id).where(
        User.role == "admin", User.status == "active", User.id != caller.user_id
    )


def _as_shown_to(caller: Caller, report: Filed) -> Filed:
    """Nobody sees who reported them. The exact time would tell, beside a block or an unfollow."""
    if report.user_id != caller.user_id:
        return report
    day = report.created_at - report.created_at % clock.DAY
    return report._replace(reporter_id=None, created_at=day)


def checked_comment(comment: str) -> str:
    return typed_text.paragraphs("comment", comment, LONGEST_COMMENT)
