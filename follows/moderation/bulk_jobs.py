"""The jobs that carry out a bulk action and undo it.

Every member's status changes first, which is quick and stops them all. Their follows move after.
`bulk_outcomes` describes the states that a member goes through.
"""

from functools import partial
from typing import NamedTuple

from sqlalchemy import select, update

from follows.db.models import BulkAction, BulkMember, User
from follows.db.records import RANK, Profile
from follows.graph import settling
from follows.moderation import sanctions
from follows.moderation.bulk_outcomes import IN_FORCE
from follows.moderation.sanctions import Sanction
from follows.store import jobs
from follows.store.transaction import Transaction

CHANGED_AT_ONCE = 128
SETTLED_AT_ONCE = 32


class _Direction(NamedTuple):
    """How states change, either in the run or in its undo."""

    # The bulk action's state while the job works, and once it has finished.
    during: str
    after: str
    # The states of a member who waits, and the state that they get if changed and if not.
    waiting: tuple[str, ...]
    changed: str
    unchanged: str
    # For each state of a member whose follows have yet to move, the state once they have.
    settling: dict[str, str]


_RUNNING = _Direction("running", "done", ("pending",), "applied", "skipped", {"applied": "settled"})
# A member who cannot be reverted may still have follows to settle from the run.
_UNDOING = _Direction(
    "undoing",
    "undone",
    IN_FORCE,
    "reverted",
    "keeping",
    {"reverted": "restored", "keeping": "kept"},
)


def _step(way: _Direction, tx: Transaction, bulk_id: int) -> int | None:
    this = BulkAction.id == bulk_id
    columns = (BulkAction.state, BulkAction.action, BulkAction.actor_role)
    state, action, role = tx.rows(select(*columns).where(this).with_for_update())[0]
    if state != way.during:
        return None
    if way is _UNDOING and (ids := _members(tx, bulk_id, ("pending",), CHANGED_AT_ONCE)):
        _mark(tx, bulk_id, ids, "skipped")
        return len(ids)
    if ids := _members(tx, bulk_id, way.waiting, CHANGED_AT_ONCE):
        tx.lock(*ids)
        # Read again under the users' locks, as a single action may have superseded some.
        ids = _members(tx, bulk_id, way.waiting, CHANGED_AT_ONCE, among=ids)
        sanction = action if way is _RUNNING else sanctions.OPPOSITE[action]
        due = {
            i: tx.users[i]
            for i in ids
            if RANK[tx.users[i].role] < RANK[role] and sanctions.would_change(tx.users[i], sanction)
        }
        _apply(tx, bulk_id, list(due.values()), sanction)
        _mark(tx, bulk_id, ids, way.unchanged)
        _mark(tx, bulk_id, list(due), way.changed)
        return len(ids)
    for unsettled, settled in way.settling.items():
        if ids := _members(tx, bulk_id, (unsettled,), SETTLED_AT_ONCE):
            moved = settling.settle(tx, ids) if sanctions.moves_follows(action) else None
            if moved is None:
                _mark(tx, bulk_id, ids, settled, only_from=unsettled)
            return moved or 0
    tx.run(update(BulkAction).where(this).values(state=way.after))
    return None


RUN = jobs.Kind("bulk-action", partial(_step, _RUNNING))
UNDO = jobs.Kind("bulk-undo", partial(_step, _UNDOING))


def _apply(tx: Transaction, bulk_id: int, users: list[Profile], sanction: Sanction) -> None:
    """A lift notes which suspensions were a service's, and its undo gives those back to it."""
    these = (BulkMember.bulk_id == bulk_id, BulkMember.user_id.in_([user.id for user in users]))
    if sanction == "lift-suspension":
        owner = select(User.suspended_by).where(User.id == BulkMember.user_id).scalar_subquery()
        tx.run(update(BulkMember).where(*these).values(suspended_by=owner))
    of_a_service = set(
        tx.column(select(BulkMember.user_id).where(*these, BulkMember.suspended_by == "service"))
    )
    sanctions.apply(tx, [user for user in users if user.id in of_a_service], sanction, "service")
    sanctions.apply(tx, [user for user in users if user.id not in of_a_service], sanction)


def _members(
    tx: Transaction,
    bulk_id: int,
    states: tuple[str, ...],
    limit: int,
    among: list[int] | None = None,
) -> list[int]:
    query = select(BulkMember.user_id).where(
        BulkMember.bulk_id == bulk_id, BulkMember.state.in_(states)
    )
    if among is not None:
        query = query.where(BulkMember.user_id.in_(among))
    return tx.column(query.order_by(BulkMember.state, BulkMember.user_id).limit(limit))


def _mark(tx: Transaction, bulk_id: int, ids: list[int], state: str, only_from: str = "") -> None:
    marked = update(BulkMember).where(BulkMember.bulk_id == bulk_id, BulkMember.user_id.in_(ids))
    if only_from:
        marked = marked.where(BulkMember.state == only_from)
    tx.run(marked.values(state=state))
