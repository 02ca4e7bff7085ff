"""Deleting an account. Personal data goes at once, and a job removes the edges."""

from sqlalchemy import delete, select, update

from follows.accounts import callers, external_ids, handles, roles, sessions
from follows.accounts.callers import Caller
from follows.db import site
from follows.db.models import (
    AuditEntry,
    Portrait,
    Report,
    SearchTerm,
    SignalMember,
    UserDay,
    WithheldValue,
)
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.graph import settling
from follows.store import jobs
from follows.store.transaction import Transaction, transactional

_ERASED = (
    "handle", "portrait_url", "portrait_version", "external_id", "password_hash",
    "recovery_digest", "suspended_by", "language", "handle_spelling", "url", "host_fields",
)  # fmt: skip


def delete_account(caller: Caller, user_id: int) -> jobs.Progress | None:
    """Deletes an account for its user or a service. Returns the job if the worker goes on."""
    return settling.finish(_delete_account(caller, user_id))


@transactional
def _delete_account(tx: Transaction, caller: Caller, user_id: int) -> jobs.Progress:
    site.take_turn(tx)
    user = tx.user(user_id) if caller.service else tx.active_user(user_id)
    callers.require_account_control(caller, user)
    if not caller.speaks_for(user_id):
        raise Forbidden("forbidden", "An admin deletes a thing on the admin page, with a reason.")
    if caller.by_service:
        callers.require_authority_over(caller, user)
    return erase(tx, user)


def erase(tx: Transaction, user: Profile) -> jobs.Progress:
    """Erases a user. The caller has called `site.take_turn`, and then locked the user."""
    roles.refuse_if_last_admin(tx, user)
    # A thing has no handle, but its external id is kept in the same way.
    handle = handles.stored(tx, user.id)
    handles.hold(tx, handle.plain if handle else f"#{user.id}", user.id, user.external_id)
    if user.external_id is not None:
        external_ids.remember_deleted(tx, user.external_id, user.id)
    sessions.end_all_and_revoke_keys(tx, user.id)
    for model in (Portrait, SearchTerm, SignalMember, UserDay, WithheldValue):
        tx.run(delete(model).where(model.user_id == user.id))
    about = update(Report).where(Report.user_id == user.id)
    tx.run(about.values(handle="", name="", bio="", portrait=None))
    tx.run(about.where(Report.status == "open").values(status="resolved"))
    tx.run(update(Report).where(Report.reporter_id == user.id).values(comment=""))
    tx.edit(
        user,
        "user.deleted",
        status="deleted",
        role="user",
        name=user.name if _is_a_thing_in_the_log(tx, user) else "",
        bio="",
        **dict.fromkeys(_ERASED),
    )
    return settling.start(tx, user)


def _is_a_thing_in_the_log(tx: Transaction, user: Profile) -> bool:
    """Such a thing keeps its name, which is no personal data, so that the log says which it was."""
    entries = select(AuditEntry.id).where(AuditEntry.user_id == user.id).limit(1)
    return not user.is_person and tx.first(entries) is not None
