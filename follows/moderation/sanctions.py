"""Suspending, restricting and lifting either, for one user. Bulk actions use the same `apply`."""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import select, update

from follows.accounts import callers, sessions
from follows.accounts.callers import Caller
from follows.db import audit
from follows.db.models import BulkAction, BulkMember
from follows.db.records import Profile
from follows.graph import settling
from follows.moderation import reasons
from follows.store import jobs
from follows.store.transaction import Transaction, transactional

Sanction = Literal["suspend", "lift-suspension", "restrict", "lift-restriction"]

OPPOSITE: dict[Sanction, Sanction] = {
    "suspend": "lift-suspension",
    "lift-suspension": "suspend",
    "restrict": "lift-restriction",
    "lift-restriction": "restrict",
}


def impose(caller: Caller, user_id: int, sanction: Sanction, reason: str) -> jobs.Progress | None:
    """Returns the job if it is left to the worker.

    A repeat changes nothing, except that it takes the user out of a bulk action's undo.
    """
    return settling.finish(_impose(caller, user_id, sanction, reason))


@transactional
def _impose(
    tx: Transaction, caller: Caller, user_id: int, sanction: Sanction, reason: str
) -> jobs.Progress | None:
    user = tx.user(user_id)
    callers.require_authority_over(caller, user)
    reason = reasons.required(reason)
    if would_change(user, sanction):
        apply(tx, [user], sanction)
    elif not _supersede(tx, [user_id], sanction):
        return None
    audit.append(tx, caller.author, sanction, reason, user_id=user_id)
    return settling.start(tx, user) if moves_follows(sanction) else None


def would_change(user: Profile, sanction: Sanction) -> bool:
    if moves_follows(sanction):
        return user.status == ("active" if sanction == "suspend" else "suspended")
    return user.status != "deleted" and bool(user.restricted) != (sanction == "restrict")


def moves_follows(sanction: Sanction) -> bool:
    return sanction in ("suspend", "lift-suspension")


def apply(tx: Transaction, users: Sequence[Profile], sanction: Sanction) -> None:
    """To locked users whom it would change. Settling their follows is left to the caller."""
    for user in users:
        if sanction == "suspend":
            tx.edit(user, "user.suspended", status="suspended")
        elif sanction == "lift-suspension":
            tx.edit(user, "user.restored", status="active")
        else:
            tx.edit(user, restricted=sanction == "restrict")
    user_ids = [user.id for user in users]
    if sanction == "suspend":
        sessions.end_all(tx, user_ids)
    _supersede(tx, user_ids, sanction)


def _supersede(tx: Transaction, user_ids: list[int], sanction: Sanction) -> int:
    """Undoing an earlier bulk action must not overrule this later decision."""
    earlier = select(BulkAction.id).where(BulkAction.action.in_([sanction, OPPOSITE[sanction]]))
    return tx.run(
        update(BulkMember)
        .where(BulkMember.user_id.in_(user_ids), BulkMember.bulk_id.in_(earlier))
        .where(BulkMember.state.in_(["applied", "settled"]))
        .values(state="superseded")
    )
