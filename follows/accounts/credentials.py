"""Changes that a signed-in user makes to their own password and recovery code."""

from follows.accounts import callers, passwords, sessions, sign_in
from follows.accounts.callers import Caller
from follows.store.transaction import Transaction, transactional


def change_password(caller: Caller, current: str, new: str) -> None:
    """Ends every other session."""
    user = callers.require_own_session(caller)
    sign_in.confirm_password(user, current, "current_password")
    _store_password(user.id, passwords.hashed(new, "new_password"), caller.session_id)


@transactional
def _store_password(
    tx: Transaction, user_id: int, password_hash: str, session_id: int | None
) -> None:
    tx.edit(tx.active_user(user_id), password_hash=password_hash)
    sessions.end_all(tx, [user_id], keep=session_id)


def replace_recovery_code(caller: Caller, password: str) -> str:
    user = callers.require_own_session(caller)
    sign_in.confirm_password(user, password, "password")
    return _store_new_code(user.id)


@transactional
def _store_new_code(tx: Transaction, user_id: int) -> str:
    code = passwords.new_recovery_code()
    tx.edit(tx.active_user(user_id), recovery_digest=passwords.recovery_digest(code))
    return code
