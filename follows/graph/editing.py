"""Changes to a profile. They belong to the graph because going public accepts requests."""

from typing import Any, NamedTuple

from msgspec import structs

from follows.accounts import (
    callers,
    features,
    host_fields,
    portraits,
    things,
    throttle,
    typed_text,
    users,
)
from follows.accounts.callers import Caller
from follows.common import clock
from follows.db import audit
from follows.db.records import Profile
from follows.graph import requests
from follows.i18n import translatable
from follows.store import jobs, reads
from follows.store.transaction import Transaction, transactional

# Each released handle is held, so without this one account could hoard them.
HANDLE_CHANGES = throttle.Limit(
    "handle-change-limit",
    10,
    clock.DAY,
    translatable("You can change your handle 10 times in 24 hours."),
)


class Edit(NamedTuple):
    """The changes to make. None leaves a field as it is."""

    name: str | None = None
    handle: str | None = None
    bio: str | None = None
    private: bool | None = None
    hide_lists: bool | None = None
    # The empty string removes the portrait.
    portrait_url: str | None = None
    unlisted: bool | None = None
    # This is an upload, as `pictures.as_portrait` gives it.
    picture: bytes | None = None
    # The empty string ends the user's own choice.
    language: str | None = None
    # The host's own page for the user. The empty string removes it.
    url: str | None = None


def edit(caller: Caller, user_id: int, wanted: Edit) -> tuple[Profile, jobs.Progress | None]:
    """Returns the profile, and the job that goes on accepting requests if there are many."""
    job = jobs.finish_if_small(requests.ACCEPT_ALL, _store(caller, user_id, wanted))
    return reads.active_profile(user_id), job


@transactional
def _store(tx: Transaction, caller: Caller, user_id: int, wanted: Edit) -> jobs.Progress | None:
    user = tx.active_user(user_id)
    callers.require_account_control(caller, user)
    if wanted.private and not user.private:
        features.require("private", caller)
    before = structs.replace(user)
    job = apply(tx, user, wanted)
    if not caller.service:
        host_fields.refuse_changes(tx, user, _changed_fields(before, user))
    if user != before and not caller.speaks_for(user_id):
        detail = things.what_changed(before, user)
        audit.append(tx, caller.author, "edit-thing", "", user_id=user_id, detail=detail)
    if user.handle != before.handle and not caller.service:
        throttle.spend(tx, HANDLE_CHANGES, user_id)
    return job


def _changed_fields(before: Profile, after: Profile) -> set[str]:
    changed: set[str] = {
        name for name in host_fields.ALL if getattr(before, name) != getattr(after, name)
    }
    if before.portrait_version != after.portrait_version:
        changed.add("portrait_url")
    return changed


def apply(tx: Transaction, user: Profile, wanted: Edit) -> jobs.Progress | None:
    """Edits a locked user. Only what differs is written, and a refusal comes before any write."""
    bio = (
        None if wanted.bio is None else typed_text.paragraphs("bio", wanted.bio, users.LONGEST_BIO)
    )
    portrait = portraits.checked_url(wanted.portrait_url or "")
    if not user.is_person:
        users.refuse_for_a_thing(private=bool(wanted.private))
    was_private = user.private
    users.rename(tx, user, wanted.name, wanted.handle)
    columns: dict[str, Any] = {
        "bio": bio,
        "private": wanted.private,
        "hide_lists": wanted.hide_lists,
        "unlisted": wanted.unlisted,
    }
    changed = {k: v for k, v in columns.items() if v is not None and v != getattr(user, k)}
    if wanted.language not in (None, user.language or ""):
        changed["language"] = wanted.language or None
    if wanted.url not in (None, user.url or ""):
        changed["url"] = wanted.url or None
    if changed:
        tx.edit(user, **changed)
    if wanted.picture is not None:
        portraits.store(tx, user, wanted.picture)
    elif wanted.portrait_url is not None and (
        user.portrait_url != portrait or user.portrait_version
    ):
        portraits.store(tx, user, None, portrait)
    return requests.start_accepting(tx, user.id) if was_private and not user.private else None
