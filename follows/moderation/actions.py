"""What a moderator does short of a sanction. Each action writes its own audit entry."""

from collections.abc import Collection
from typing import Literal

from follows.accounts import callers, handles, portraits, users, withheld
from follows.accounts.callers import Caller
from follows.db import audit, site
from follows.errors import Invalid
from follows.graph import following
from follows.moderation import reasons
from follows.store.transaction import Transaction, transactional

Part = Literal["name", "handle", "bio", "portrait"]


@transactional
def remove_follow(
    tx: Transaction, caller: Caller, follower_id: int, followee_id: int, reason: str
) -> None:
    tx.lock(follower_id, followee_id)
    callers.require_authority_over(caller, tx.user(follower_id))
    tx.user(followee_id)
    reason = reasons.required(reason)
    following.take_away(tx, follower_id, followee_id)
    detail = f"of user {followee_id}"
    audit.append(tx, caller.author, "remove-follow", reason, user_id=follower_id, detail=detail)


@transactional
def clear_profile(
    tx: Transaction, caller: Caller, user_id: int, parts: Collection[Part], reason: str
) -> None:
    moderator = callers.require_user(caller)
    tx.lock(user_id, moderator.id)
    user = tx.user(user_id)
    callers.require_authority_over(caller, user)
    reason = reasons.required(reason)
    if not parts:
        raise Invalid("parts", "required", "Choose what to clear.")
    was = {"name": user.name, "handle": user.handle, "bio": user.bio, "portrait": user.portrait_url}
    for part in parts:
        if was[part]:
            withheld.keep(tx, user_id, part, was[part])
    neutral, old_handle = f"User {user_id}", user.handle or ""
    users.rename(
        tx,
        user,
        neutral if "name" in parts else None,
        handles.derived(tx, neutral) if "handle" in parts else None,
    )
    if user.handle != old_handle:
        # In the moderator's name, as a user may take back what is held in their own.
        handles.hold(tx, old_handle, moderator.id)
    if "bio" in parts:
        tx.edit(user, bio="")
    if "portrait" in parts:
        portraits.store(tx, user, None)
    # The old text is not kept: the log outlives the account, and personal data must not.
    detail = ", ".join(sorted(set(parts)))
    audit.append(tx, caller.author, "clear-profile", reason, user_id=user_id, detail=detail)


@transactional
def add_note(tx: Transaction, caller: Caller, user_id: int, note: str) -> None:
    callers.require_authority_over(caller, tx.user(user_id))
    audit.append(tx, caller.author, "note", reasons.required(note, "note"), user_id=user_id)


@transactional
def set_sign_ups(tx: Transaction, caller: Caller, is_open: bool, reason: str) -> None:
    site.take_turn(tx)
    reason = reasons.required(reason)
    if site.sign_ups_open(tx) != is_open:
        site.set_sign_ups_open(tx, is_open)
        audit.append(tx, caller.author, "open-sign-ups" if is_open else "close-sign-ups", reason)
