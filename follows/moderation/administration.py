"""What only an admin does to an account: give it a role, reset it or delete it."""

from follows.accounts import callers, links, roles, sessions
from follows.accounts.callers import Caller
from follows.db import audit, site
from follows.db.records import Profile, Role
from follows.errors import Conflict
from follows.graph import deletion, settling
from follows.moderation import reasons
from follows.store import jobs
from follows.store.transaction import Transaction, transactional


@transactional
def grant_role(tx: Transaction, caller: Caller, user_id: int, role: Role, reason: str) -> None:
    """An admin's role can be changed too, or one who has left could never be removed."""
    site.take_turn(tx)
    user = tx.user(user_id)
    reason = reasons.required(reason)
    if user.role == role:
        return
    if role != "user":
        _refuse_if_suspended(user)
    roles.refuse_if_last_admin(tx, user)
    tx.edit(user, role=role)
    # Some may have come from a service, which must never hold a role's powers.
    sessions.end_all_and_revoke_keys(tx, user_id)
    audit.append(tx, caller.author, "grant-role", reason, user_id=user_id, detail=role)


@transactional
def reset_link(tx: Transaction, caller: Caller, user_id: int, reason: str) -> links.Issued:
    user = tx.user(user_id)
    # A new admin with no password has no other way in.
    if user.has_password:
        callers.require_authority_over(caller, user)
    reason = reasons.required(reason)
    _refuse_if_suspended(user)
    audit.append(tx, caller.author, "reset-link", reason, user_id=user_id)
    return links.issue(tx, "reset", user_id)


def delete_account(caller: Caller, user_id: int, reason: str) -> jobs.Progress | None:
    """Returns the job if it is left to the worker."""
    return settling.finish(_delete_account(caller, user_id, reason))


@transactional
def _delete_account(tx: Transaction, caller: Caller, user_id: int, reason: str) -> jobs.Progress:
    site.take_turn(tx)
    user = tx.user(user_id)
    roles.refuse_if_last_admin(tx, user)
    callers.require_authority_over(caller, user)
    audit.append(tx, caller.author, "delete", reasons.required(reason), user_id=user_id)
    return deletion.erase(tx, user)


def _refuse_if_suspended(user: Profile) -> None:
    if not user.active:
        raise Conflict("suspended", "This account is suspended. Lift the suspension first.")
