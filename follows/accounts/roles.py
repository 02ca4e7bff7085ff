"""Giving and taking the roles of moderator and admin."""

from sqlalchemy import select

from follows.accounts import sessions
from follows.db import audit
from follows.db.connection import Reader, sql
from follows.db.models import User
from follows.db.records import Profile, Role
from follows.errors import Conflict, not_a_person
from follows.i18n import _
from follows.store.transaction import Transaction

_ADMINS = select(User.id).where(User.role == "admin", User.status == "active").limit(2)


def site_has_admin(reader: Reader = sql) -> bool:
    return bool(reader.rows(_ADMINS))


def refuse_if_last_admin(reader: Reader, user: Profile) -> None:
    """The caller holds the site-wide lock, or two admins could remove each other at once."""
    if user.role == "admin" and reader.column(_ADMINS) == [user.id]:
        raise Conflict("last-admin", _("This is the last admin. Make someone else an admin first."))


def grant(
    tx: Transaction,
    author: audit.Author,
    user: Profile,
    role: Role,
    reason: str,
    *,
    keep_an_admin: bool = True,
) -> bool:
    """Returns whether the role changed. The caller holds the site-wide lock."""
    if user.role == role:
        return False
    if role != "user":
        require_able_to_sign_in(user)
    if keep_an_admin:
        refuse_if_last_admin(tx, user)
    tx.edit(user, role=role)
    # A service may have begun one of their sessions, and must not gain the role's powers by it.
    sessions.end_all_and_revoke_keys(tx, user.id)
    audit.append(tx, author, "grant-role", reason, user_id=user.id, detail=role)
    return True


def require_able_to_sign_in(user: Profile) -> None:
    if not user.is_person:
        raise not_a_person()
    if not user.active:
        raise Conflict("suspended", "This account is suspended. Lift the suspension first.")
