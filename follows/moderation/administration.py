"""What only an admin does to an account: give it a role, reset it or delete it."""

from follows.accounts import callers, links, roles
from follows.accounts.callers import Caller
from follows.db import audit, site
from follows.db.records import Role
from follows.graph import deletion, settling
from follows.moderation import reasons
from follows.store import jobs
from follows.store.transaction import Transaction, transactional


@transactional
def grant_role(tx: Transaction, caller: Caller, user_id: int, role: Role, reason: str) -> bool:
    """Returns whether the user had another role before.

    An admin's role can be changed too, or one who has left could never be removed.
    """
    site.take_turn(tx)
    return roles.grant(tx, caller.author, tx.user(user_id), role, reasons.required(reason))


@transactional
def reset_link(tx: Transaction, caller: Caller, user_id: int, reason: str) -> links.Issued:
    user = tx.user(user_id)
    # A new admin with no password has no other way in.
    if user.has_password:
        callers.require_authority_over(caller, user)
    reason = reasons.required(reason)
    roles.require_able_to_sign_in(user)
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
