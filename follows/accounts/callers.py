"""Who is asking, and whom they may act for."""

from typing import NamedTuple

from msgspec import Struct, structs

from follows.accounts import scopes
from follows.accounts.scopes import Need
from follows.db import audit
from follows.db.records import RANK, Profile
from follows.errors import Forbidden, Unauthenticated
from follows.i18n import _
from follows.settings import current_settings
from follows.store import reads


class Caller(Struct, frozen=True):
    """A visitor, unless it has a user or is a service."""

    user: Profile | None = None
    service: bool = False
    # The key that was presented, or whose sign-in link began the session.
    key_id: int | None = None
    key_name: str = ""
    session_id: int | None = None
    unread_notices: int = 0
    # What the service key allows, which also bounds a user whom it acts as. None if not limited.
    allowed: frozenset[Need] | None = None
    # The key names users only by the host's ids, also while it acts as one of them.
    external_ids_only: bool = False

    @property
    def by_service(self) -> bool:
        """Whether a service is calling: as itself, as a user, or through a token that it made."""
        return self.service or self.allowed is not None

    @property
    def sees_external_ids(self) -> bool:
        return self.service or self.external_ids_only or current_settings().public_external_ids

    def may(self, need: Need) -> bool:
        return need != "staff" if self.allowed is None else need in self.allowed

    @property
    def user_id(self) -> int | None:
        return self.user.id if self.user else None

    @property
    def rank(self) -> int:
        return RANK[self.user.role] if self.user else 0

    @property
    def is_moderator(self) -> bool:
        return self.rank >= RANK["moderator"]

    @property
    def is_admin(self) -> bool:
        return self.rank >= RANK["admin"]

    @property
    def may_set_credentials(self) -> bool:
        return self.session_id is not None and self.key_id is None

    @property
    def author(self) -> audit.Author:
        return audit.Author(self.user_id, f"service key {self.key_name}" if self.service else "")

    def speaks_for(self, user_id: int) -> bool:
        return self.service or self.user_id == user_id


VISITOR = Caller()


class Actor(NamedTuple):
    """A user on whose behalf the caller has been allowed to write."""

    id: int
    limited: bool = True


def acting_as(caller: Caller, user_id: int, *, without_key: bool = False) -> Actor:
    """Checks credentials, then that the user exists, then permission."""
    if caller.user_id == user_id:
        return Actor(user_id)
    anonymous = caller.user is None and not caller.service
    if anonymous and not without_key:
        raise sign_in_needed()
    user = reads.active_profile(user_id)
    if anonymous and (user.has_password or user.role != "user"):
        raise sign_in_needed()
    if caller.user:
        raise Forbidden("forbidden", _("You can only do this for your own account."))
    return Actor(user_id, limited=False)


def delegated(user: Profile, key_id: int | None, allowed: frozenset[Need] | None) -> Caller:
    """A caller for a service or a token that acts as this user. It never has their role."""
    allowed = scopes.needs_met_by(scopes.DEFAULT) if allowed is None else allowed
    return Caller(structs.replace(user, role="user"), key_id=key_id, allowed=allowed)


def require_scope(caller: Caller, need: Need) -> None:
    if not caller.may(need):
        named = {"reports": "users", "own": None}.get(need, need)
        message = (
            f"This needs a key with the scope {named}." if named else "Only the user can do this."
        )
        raise Forbidden("scope", message)


def require_credentials(caller: Caller) -> None:
    if caller.user is None and not caller.service:
        raise sign_in_needed()


def require_user(caller: Caller) -> Profile:
    require_credentials(caller)
    if caller.user is None:
        raise Forbidden("forbidden", "This is for users, not for services.")
    return caller.user


def require_own_session(caller: Caller) -> Profile:
    user = require_user(caller)
    if not caller.may_set_credentials:
        raise Forbidden(
            "session-required",
            _("Passwords, keys and links can only be set after signing in on this site."),
        )
    return user


def require_service(caller: Caller) -> None:
    require_credentials(caller)
    if not caller.service:
        raise Forbidden("forbidden", _("This needs a service key."))


def require_moderator(caller: Caller) -> None:
    require_credentials(caller)
    if not caller.is_moderator:
        raise Forbidden("forbidden", _("This is for moderators."))


def require_admin(caller: Caller) -> None:
    require_credentials(caller)
    if not caller.is_admin:
        raise Forbidden("forbidden", _("This is for admins."))


def require_authority_over(caller: Caller, user: Profile) -> None:
    """Moderators and admins act on those of a lower role, and services on those with none."""
    rank = RANK["moderator"] if caller.by_service else caller.rank
    if RANK[user.role] >= rank:
        raise Forbidden("forbidden", _("You can only do this to users of a lower role than yours."))


def require_account_control(caller: Caller, user: Profile) -> None:
    """The caller must be allowed to edit this account and sign it in. Admins may edit things."""
    if not (caller.speaks_for(user.id) or (caller.is_admin and not user.is_person)):
        raise Forbidden("forbidden", _("You can only do this for your own account."))
    if caller.by_service and not caller.may("staff"):
        require_authority_over(caller, user)


def sign_in_needed() -> Unauthenticated:
    return Unauthenticated("unauthenticated", _("You need to sign in for this."))
