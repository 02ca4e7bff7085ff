"""Bulk actions: a preview that freezes who is meant, one run, and one undo.

There is no bulk deletion, because it could not be undone.
"""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from more_itertools import chunked
from sqlalchemy import func, insert, select, update

from follows.accounts import callers, typed_text
from follows.accounts.callers import Caller
from follows.accounts.tokens import digest
from follows.db import audit
from follows.db.connection import Reader, sql
from follows.db.models import ArchivedFollow, BulkAction, BulkMember, User
from follows.db.parameters import number
from follows.db.planner import unindexed
from follows.db.records import RANK, Profile
from follows.errors import Conflict, Forbidden, Invalid, NotFound
from follows.moderation import bulk_jobs, finder, reasons, sanctions
from follows.moderation.bulk_outcomes import FATES, IN_FORCE, LEFT_OUT, Fate
from follows.moderation.sanctions import Sanction
from follows.moderation.signals.findings import is_person
from follows.store import jobs, reads
from follows.store.transaction import Transaction, transactional

MOST_MEMBERS = 100_000
READ_AT_ONCE = 512

State = Literal["preview", "running", "done", "undoing", "undone"]


class Bulk(NamedTuple):
    id: int
    action: Sanction
    state: State
    actor_id: int
    left_out: int
    job: str | None
    created_at: int
    members: int


_MEMBERS = select(func.count()).where(
    BulkMember.bulk_id == BulkAction.id, BulkMember.state.not_in(LEFT_OUT)
)
_BULK = select(*(getattr(BulkAction, n) for n in Bulk._fields[:-1]), _MEMBERS.scalar_subquery())
_A_MODERATOR_IN = (
    select(User.id)
    .join(BulkMember, BulkMember.user_id == User.id)
    .where(User.role == "moderator", BulkMember.bulk_id == number("bulk"))
    .where(BulkMember.state.in_(["pending", *IN_FORCE]))
    .limit(1)
)


def preview(caller: Caller, action: Sanction, whom: finder.Filters | Collection[int]) -> Bulk:
    """Stores a preview, without the accounts that it would not change or the caller may not."""
    ids = (
        finder.all_ids(whom, MOST_MEMBERS) if isinstance(whom, finder.Filters) else sorted({*whom})
    )
    if ids is None:
        message = f"More than {MOST_MEMBERS:,} accounts match. Narrow the filters first."
        raise Invalid("filters", "too-many", message)
    if not ids:
        raise Invalid("user_ids", "required", "No account is selected, or none matches.")
    members = [
        user.id
        for some in chunked(ids, READ_AT_ONCE)
        for user in reads.stored_profiles(some).values()
        if RANK[user.role] < caller.rank and sanctions.would_change(user, action)
    ]
    return find(_store_preview(caller, action, members, len(ids) - len(members)))


@transactional
def _store_preview(
    tx: Transaction, caller: Caller, action: Sanction, members: list[int], left_out: int
) -> int:
    actor = callers.require_user(caller)
    bulk_id = tx.insert(
        insert(BulkAction),
        action=action,
        actor_id=actor.id,
        actor_role=actor.role,
        left_out=left_out,
        created_at=tx.now,
    )
    tx.run_many(insert(BulkMember), [{"bulk_id": bulk_id, "user_id": i} for i in sorted(members)])
    return bulk_id


@transactional
def amend(
    tx: Transaction, bulk_id: int, spare: Sequence[int], put_back: Sequence[int], draft: str | None
) -> None:
    """Spares members, and puts others back. `draft` is a reason, which the page will offer."""
    _lock(tx, bulk_id, "preview")
    if draft is not None:
        draft = typed_text.paragraphs("reason", draft, reasons.LONGEST)
        tx.run(update(BulkAction).where(BulkAction.id == bulk_id).values(draft=draft))
    _amend(tx, bulk_id, spare, put_back)


def draft_of(bulk_id: int) -> str:
    return sql.scalar(select(BulkAction.draft).where(BulkAction.id == bulk_id)) or ""


def revision(bulk_id: int, reader: Reader = sql) -> str:
    """A digest of who is spared, which is all of a preview that can change."""
    spared = select(BulkMember.user_id).filter_by(bulk_id=bulk_id, state="spared")
    return digest(str(sorted(reader.column(spared))))[:16]


def run(
    caller: Caller,
    bulk_id: int,
    reason: str,
    spare: Sequence[int],
    put_back: Sequence[int],
    shown: str | None,
) -> Bulk:
    """Amends the preview a last time, and carries it out. `shown` is the revision last read."""
    jobs.finish_if_small(bulk_jobs.RUN, _run(caller, bulk_id, reason, spare, put_back, shown))
    return find(bulk_id)


@transactional
def _run(
    tx: Transaction,
    caller: Caller,
    bulk_id: int,
    reason: str,
    spare: Sequence[int],
    put_back: Sequence[int],
    shown: str | None,
) -> jobs.Progress:
    _lock(tx, bulk_id, "preview")
    if shown not in (None, revision(bulk_id, tx)):
        message = "Nothing was done, because the preview has changed since. Read it again."
        raise Conflict("preview-changed", message)
    reason = reasons.required(reason)
    _amend(tx, bulk_id, spare, put_back)
    bulk = find(bulk_id, tx)
    if not bulk.members:
        raise Conflict("nobody-left", "There is no account left to act on.")
    audit.append(tx, caller.author, bulk.action, reason, bulk_id=bulk_id)
    return _start(tx, caller, bulk, "running", bulk_jobs.RUN, bulk.action)


def undo(caller: Caller, bulk_id: int, reason: str) -> Bulk:
    """Undoes a bulk action, even one that is still running."""
    jobs.finish_if_small(bulk_jobs.UNDO, _undo(caller, bulk_id, reason))
    return find(bulk_id)


@transactional
def _undo(tx: Transaction, caller: Caller, bulk_id: int, reason: str) -> jobs.Progress:
    _lock(tx, bulk_id, "running", "done")
    if not caller.is_admin and tx.first(_A_MODERATOR_IN, bulk=bulk_id):
        raise Forbidden("forbidden", "This acted on a moderator, so only an admin can undo it.")
    bulk, reason = find(bulk_id, tx), reasons.required(reason)
    audit.append(tx, caller.author, "undo", reason, bulk_id=bulk_id)
    return _start(tx, caller, bulk, "undoing", bulk_jobs.UNDO, sanctions.OPPOSITE[bulk.action])


def undoable(caller: Caller, bulk_id: int) -> int:
    """Counts the accounts that this caller's undo would change back now."""
    below = [role for role, rank in RANK.items() if rank < caller.rank]
    members = select(func.count()).join_from(BulkMember, User, User.id == BulkMember.user_id)
    in_force = members.where(BulkMember.bulk_id == bulk_id, BulkMember.state.in_(IN_FORCE))
    in_reach = (unindexed(User.status) != "deleted", unindexed(User.role).in_(below))
    return int(sql.scalar(in_force.where(*in_reach)))


def is_about_things(bulk_id: int) -> bool:
    """Whether it has members, and none of them is a person."""
    of_it = select(BulkMember.user_id).where(BulkMember.bulk_id == bulk_id).limit(1)
    return bool(sql.first(of_it) and not sql.first(of_it.where(is_person(BulkMember.user_id))))


def find(bulk_id: int, reader: Reader = sql) -> Bulk:
    if (row := reader.first(_BULK.where(BulkAction.id == bulk_id))) is None:
        raise _no_such_action()
    return Bulk(*row)


def latest(limit: int) -> list[Bulk]:
    query = _BULK.where(BulkAction.state != "preview").order_by(BulkAction.id.desc())
    return [Bulk(*row) for row in sql.rows(query.limit(limit))]


def members(
    bulk_id: int, cursor: int | None, limit: int, *, everyone: bool
) -> tuple[list[tuple[Profile, Fate]], int | None]:
    """Returns a page of the action's accounts, and the next cursor.

    The oldest come first, as they are the likeliest to be there by mistake. `everyone` includes
    those who were spared or left alone.
    """
    query = select(BulkMember.user_id, BulkMember.state).where(
        BulkMember.bulk_id == bulk_id, BulkMember.user_id > (-1 if cursor is None else cursor)
    )
    if not everyone:
        query = query.where(BulkMember.state.not_in(LEFT_OUT))
    rows = sql.rows(query.order_by(BulkMember.user_id).limit(limit + 1))
    users = reads.stored_profiles([row[0] for row in rows[:limit]])
    found = [(users[user_id], FATES[state]) for user_id, state in rows[:limit]]
    return found, rows[limit - 1][0] if rows[limit:] else None


def _lock(tx: Transaction, bulk_id: int, *allowed: State) -> None:
    state = tx.scalar(select(BulkAction.state).where(BulkAction.id == bulk_id).with_for_update())
    if state is None:
        raise _no_such_action()
    if state not in allowed:
        words = "has not been run" if state == "preview" else f"is {state} already"
        raise Conflict("wrong-state", f"This bulk action {words}.")


def _amend(tx: Transaction, bulk_id: int, spare: Sequence[int], put_back: Sequence[int]) -> None:
    """All members of a preview are pending or spared. One who is named twice ends as spared."""
    for user_ids, state in ((put_back, "pending"), (spare, "spared")):
        these = (BulkMember.bulk_id == bulk_id, BulkMember.user_id.in_(user_ids))
        tx.run(update(BulkMember).where(*these).values(state=state))


def _start(
    tx: Transaction, caller: Caller, bulk: Bulk, state: State, kind: jobs.Kind, sanction: Sanction
) -> jobs.Progress:
    job = jobs.start(tx, kind, bulk.id, bulk.members + _follows_to_move(tx, bulk.id, sanction))
    role = callers.require_user(caller).role
    tx.run(
        update(BulkAction)
        .where(BulkAction.id == bulk.id)
        .values(state=state, job=job.token, actor_role=role, draft=None)
    )
    return job


def _follows_to_move(tx: Transaction, bulk_id: int, sanction: Sanction) -> int:
    """A follow between two members counts twice, which only makes the progress bar cautious."""
    ids = select(BulkMember.user_id).where(
        BulkMember.bulk_id == bulk_id, BulkMember.state.in_(["pending", *IN_FORCE])
    )
    if sanction == "suspend":
        total = func.sum(User.followers_count + User.following_count)
        return int(tx.scalar(select(total).where(User.id.in_(ids))) or 0)
    if sanction == "lift-suspension":
        ends = (ArchivedFollow.follower_id, ArchivedFollow.followee_id)
        return sum(tx.scalar(select(func.count()).where(end.in_(ids))) for end in ends)
    return 0


def _no_such_action() -> NotFound:
    return NotFound("bulk-action-not-found", "There is no such bulk action. Previews last a day.")
