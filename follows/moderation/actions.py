"""What a moderator does short of a sanction. Each action writes its own audit entry."""

from collections.abc import Collection
from typing import Literal

from msgspec import structs

from follows.accounts import callers, handles, portraits, things, users, withheld
from follows.accounts.callers import Caller
from follows.db import audit, site
from follows.db.records import Profile
from follows.errors import Invalid
from follows.graph import following
from follows.moderation import reasons, records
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
    detail = f"{records.OF_USER}{followee_id}"
    audit.append(tx, caller.author, "remove-follow", reason, user_id=follower_id, detail=detail)


@transactional
def clear_profile(
    tx: Transaction, caller: Caller, user_id: int, parts: Collection[Part], reason: str
) -> list[Part]:
    """Clears parts of a profile, and returns those that had something to clear."""
    callers.require_user(caller)
    user = tx.user(user_id)
    callers.require_authority_over(caller, user)
    if not parts:
        raise Invalid("parts", "required", "Choose what to clear.")
    reason = reasons.required(reason)
    new_handle = handles.derived(tx, _neutral_name(user), user_id) if user.handle else None
    was = structs.replace(user)
    users.rename(
        tx,
        user,
        _neutral_name(user) if "name" in parts else None,
        new_handle if "handle" in parts else None,
        cleared=True,
    )
    cleared: dict[Part, str | None] = {}
    if user.name != was.name:
        cleared["name"] = was.name
    if was.handle and user.handle != was.handle:
        cleared["handle"] = was.handle
    if "bio" in parts and was.bio:
        cleared["bio"] = was.bio
        tx.edit(user, bio="")
    if "portrait" in parts and (was.portrait_url or was.portrait_version):
        cleared["portrait"] = was.portrait_url
        portraits.store(tx, user, None)
    for part, value in cleared.items():
        if value:
            withheld.keep(tx, user_id, part, value)
    if cleared:
        # The old text is not kept: the log outlives the account, and personal data must not.
        detail = ", ".join(sorted(cleared)) if user.is_person else things.in_words(sorted(cleared))
        audit.append(tx, caller.author, "clear-profile", reason, user_id=user_id, detail=detail)
    return list(cleared)


def _neutral_name(user: Profile) -> str:
    return f"{'User' if user.is_person else things.name_of_kind(user.kind).capitalize()} {user.id}"


@transactional
def add_note(tx: Transaction, caller: Caller, user_id: int, note: str) -> None:
    callers.require_authority_over(caller, tx.user(user_id))
    audit.append(tx, caller.author, "note", reasons.required(note, "note"), user_id=user_id)


@transactional
def set_sign_ups(tx: Transaction, caller: Caller, is_open: bool, reason: str) -> bool:
    """Opens or closes sign-ups, and returns whether that changed anything."""
    site.take_turn(tx)
    reason = reasons.required(reason)
    if site.sign_ups_open(tx) == is_open:
        return False
    site.set_sign_ups_open(tx, is_open)
    audit.append(tx, caller.author, "open-sign-ups" if is_open else "close-sign-ups", reason)
    return True
