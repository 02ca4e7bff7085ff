"""Suspending, restricting and lifting either, for one user. Bulk actions use the same `apply`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import select, update

from follows.accounts import callers, sessions
from follows.accounts.callers import Caller
from follows.db import audit
from follows.db.models import BulkAction, BulkMember
from follows.db.records import Profile, Suspender
from follows.errors import not_a_person
from follows.graph import settling
from follows.moderation import bulk_outcomes, reasons
from follows.store import jobs
from follows.store.transaction import Transaction, transactional

Sanction = Literal["suspend", "lift-suspension", "restrict", "lift-restriction"]

OPPOSITE: dict[Sanction, Sanction] = {
    "suspend": "lift-suspension",
    "lift-suspension": "suspend",
    "restrict": "lift-restriction",
    "lift-restriction": "restrict",
}


class Outcome(NamedTuple):
    changed: bool
    # A bulk action had done this already. Its undo will now leave the account alone.
    confirmed: bool = False
    # This job moves the account's follows, if that is left to the worker.
    job: jobs.Progress | None = None


def decide(caller: Caller, user_id: int, sanction: Sanction, reason: str) -> Outcome:
    """A repeat changes nothing, except that it takes the user out of a bulk action's undo."""
    outcome = _decide(caller, user_id, sanction, reason)
    return outcome._replace(job=settling.finish(outcome.job))


def _carry_out(
    tx: Transaction, caller: Caller, user_id: int, sanction: Sanction, reason: str
) -> Outcome:
    user = tx.user(user_id)
    callers.require_authority_over(caller, user)
    if sanction == "restrict" and not user.is_person:
        raise not_a_person()
    reason = reasons.required(reason)
    if changed := would_change(user, sanction):
        apply(tx, [user], sanction, "service" if caller.service else "moderator")
    elif not _supersede(tx, [user_id], sanction):
        return Outcome(changed=False)
    detail = "" if changed else "confirmed a bulk action"
    audit.append(tx, caller.author, sanction, reason, user_id=user_id, detail=detail)
    job = settling.start(tx, user) if moves_follows(sanction) else None
    return Outcome(changed, not changed, job)


_decide = transactional(_carry_out)


def set_by_service(service: Caller, user_id: int, suspended: bool, reason: str) -> bool:
    """Suspends, or lifts a service's suspension but not a moderator's. Returns whether it did."""
    job = _set_by_service(service, user_id, suspended, reason)
    settling.finish(job)
    return job is not None


@transactional
def _set_by_service(
    tx: Transaction, service: Caller, user_id: int, suspended: bool, reason: str
) -> jobs.Progress | None:
    if tx.user(user_id).suspended_by != (None if suspended else "service"):
        return None
    sanction: Sanction = "suspend" if suspended else "lift-suspension"
    return _carry_out(tx, service, user_id, sanction, reason).job


def would_change(user: Profile, sanction: Sanction) -> bool:
    if moves_follows(sanction):
        return user.status == ("active" if sanction == "suspend" else "suspended")
    if sanction == "restrict" and not user.is_person:
        return False
    return user.status != "deleted" and bool(user.restricted) != (sanction == "restrict")


def moves_follows(sanction: Sanction) -> bool:
    return sanction in ("suspend", "lift-suspension")


def apply(
    tx: Transaction, users: Sequence[Profile], sanction: Sanction, by: Suspender = "moderator"
) -> None:
    """The caller has locked these users, checked `would_change`, and settles their follows."""
    for user in users:
        if sanction == "suspend":
            tx.edit(user, "user.suspended", status="suspended", suspended_by=by)
        elif sanction == "lift-suspension":
            tx.edit(user, "user.restored", status="active", suspended_by=None)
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
        .where(BulkMember.state.in_(bulk_outcomes.IN_FORCE))
        .values(state="superseded")
    )
