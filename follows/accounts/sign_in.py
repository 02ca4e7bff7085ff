"""Every way to get a session. Hashing is slow, so it happens outside the transactions."""

import hmac
import re
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from follows.accounts import handles, links, passwords, roles, sessions, throttle, users, write_rate
from follows.accounts.throttle import Limit
from follows.common import clock
from follows.db import audit, site
from follows.db.connection import Reader, sql, write
from follows.db.models import User
from follows.db.records import Profile
from follows.errors import Forbidden, Invalid, Unauthenticated
from follows.i18n import _, translatable
from follows.settings import current_settings
from follows.store.transaction import Transaction, transactional

_QUARTER_HOUR = 15 * clock.MINUTE
_TOO_MANY = translatable("Too many wrong tries.")
# The tight limit is per address, so that a stranger's guesses do not lock the owner out.
PER_ACCOUNT_AND_ADDRESS = Limit("too-many-tries", 10, _QUARTER_HOUR, _TOO_MANY)
PER_ACCOUNT = Limit("too-many-tries", 100, clock.HOUR, _TOO_MANY)
PER_ADDRESS = Limit("too-many-tries", 50, _QUARTER_HOUR, _TOO_MANY)

# A browser that has signed in before has an allowance that no stranger can use up.
KNOWN_SECONDS = 365 * clock.DAY
# Its cookie holds a mark for each user who signed in on it, up to this many.
MOST_MARKS = 5
_MARK = re.compile("[0-9a-f]{32}")


class SignedIn(NamedTuple):
    user: Profile
    session: str
    recovery_code: str | None = None


def sign_up(new: users.NewUser, password: str, address: str) -> SignedIn:
    _require_open(sql)
    throttle.require_room(sql, _sign_up_limit(), address)
    return _sign_up(replace(new, password_hash=passwords.hashed(password)), address)


@transactional
def _sign_up(tx: Transaction, new: users.NewUser, address: str) -> SignedIn:
    site.take_turn(tx)
    _require_open(tx)
    throttle.spend(tx, _sign_up_limit(), address)
    return _create(tx, new)


def with_password(handle: str, password: str, address: str, known: str = "") -> SignedIn:
    """`known` is the browser's cookie of marks, as `remembered` last gave it."""
    user_id = handles.signing_in(handle)
    stored = _password_hash(sql, user_id)
    with _guess("password", handle, user_id, address, known) as attempts:
        if not passwords.matches(stored, password) or user_id is None:
            raise _wrong_password()
    write_rate.count(user_id, "sign-in")
    return _admit(user_id, stored, attempts)


@transactional
def _admit(
    tx: Transaction, user_id: int, checked_hash: str | None, attempts: list[int]
) -> SignedIn:
    user = tx.user(user_id)
    if _password_hash(tx, user_id) != checked_hash:
        raise _wrong_password()
    _unsuspended(user)
    throttle.refund(tx, attempts)
    return SignedIn(user, sessions.begin(tx, user_id))


def with_recovery_code(
    handle: str, code: str, new_password: str, address: str, known: str = ""
) -> SignedIn:
    passwords.require_strong(new_password)
    user_id = handles.signing_in(handle)
    with _guess("recovery", handle, user_id, address, known) as attempts:
        if _recovery_digest(sql, user_id) != passwords.recovery_digest(code) or user_id is None:
            raise _wrong_code()
        new_hash = passwords.hashed(new_password)
    write_rate.count(user_id, "sign-in")
    return _recover(user_id, code, new_hash, attempts)


@transactional
def _recover(
    tx: Transaction, user_id: int, code: str, new_hash: str, attempts: list[int]
) -> SignedIn:
    user = tx.user(user_id)
    if _recovery_digest(tx, user_id) != passwords.recovery_digest(code):
        raise _wrong_code()
    throttle.refund(tx, attempts)
    return _reset(tx, _unsuspended(user), new_hash)


def with_link(token: str, name: str, handle: str | None, password: str) -> SignedIn:
    """Only a reset link uses `password`, and the first admin's link uses all three."""
    link = links.find(token)
    password_hash = "" if link.purpose == "sign-in" else passwords.hashed(password)
    if link.user_id is None:
        return _first_admin(
            link, users.NewUser(name, handle, role="admin", password_hash=password_hash)
        )
    return _follow_link(link, link.user_id, password_hash)


@transactional
def _first_admin(tx: Transaction, link: links.Pending, new: users.NewUser) -> SignedIn:
    site.take_turn(tx)
    links.use_up(tx, link)
    if roles.site_has_admin(tx):
        raise links.spent()
    admin = _create(tx, new)
    author = audit.Author(None, "the link for the first admin")
    audit.append(tx, author, "grant-role", "", user_id=admin.user.id, detail="admin")
    return admin


@transactional
def _follow_link(
    tx: Transaction, link: links.Pending, user_id: int, password_hash: str
) -> SignedIn:
    user = tx.active_user(user_id)
    links.use_up(tx, link)
    if link.purpose == "reset":
        return _reset(tx, user, password_hash)
    return SignedIn(user, sessions.begin(tx, user_id, link.key_id))


@transactional
def without_proof(tx: Transaction, user_id: int) -> SignedIn:
    """Begins a session with no password, as the demo's one-click sign-in does."""
    return SignedIn(tx.active_user(user_id), sessions.begin(tx, user_id))


def confirm_password(user: Profile, password: str, field: str) -> None:
    """Asks for the password again, before a change that a borrowed session must not make."""
    if not user.has_password:
        return
    stored = _password_hash(sql, user.id)
    with throttle.guess((PER_ACCOUNT_AND_ADDRESS, f"confirm {user.id} {stored}")) as attempts:
        if not passwords.matches(stored, password):
            raise Invalid(field, "wrong-password", _("That is not your current password."))
    write(lambda connection: throttle.refund(connection, attempts))


def remembered(user_id: int, known: str) -> str:
    """The browser's cookie of marks, with this user's mark put first."""
    mark = _mark(user_id)
    return ".".join([mark, *(m for m in _MARK.findall(known) if m != mark)][:MOST_MARKS])


def _create(tx: Transaction, new: users.NewUser) -> SignedIn:
    code = passwords.new_recovery_code()
    user = users.add(tx, replace(new, recovery_digest=passwords.recovery_digest(code)))
    return SignedIn(user, sessions.begin(tx, user.id), code)


def _reset(tx: Transaction, user: Profile, password_hash: str) -> SignedIn:
    """Whoever had the account may have made keys, so those go too."""
    code = passwords.new_recovery_code()
    tx.edit(user, password_hash=password_hash, recovery_digest=passwords.recovery_digest(code))
    sessions.end_all_and_revoke_keys(tx, user.id)
    return SignedIn(user, sessions.begin(tx, user.id), code)


def _guess(
    what: str, handle: str, user_id: int | None, address: str, known: str
) -> AbstractContextManager[list[int]]:
    """Counts one guess at a password or a recovery code against the limits."""
    if user_id is not None:
        # Checked first, or the refused sign-ins would be hashed, and would count as wrong guesses.
        write_rate.require_room(user_id, "sign-in")
    # Guesses count against one password, so a new password starts with none. A user's old
    # handles share the allowance of their present one.
    whose = handles.normalised(handle) if user_id is None else f"user {user_id}"
    target = f"{what} of {whose} {_password_hash(sql, user_id)}"
    mark = _mark(user_id)
    if any(hmac.compare_digest(mark, given) for given in _MARK.findall(known)[:MOST_MARKS]):
        return throttle.guess((PER_ACCOUNT_AND_ADDRESS, f"{target} from a known browser"))
    return throttle.guess(
        (PER_ACCOUNT_AND_ADDRESS, f"{target} from {address}"),
        (PER_ACCOUNT, target),
        (PER_ADDRESS, f"from {address}"),
    )


def _mark(user_id: int | None) -> str:
    """Proves that a browser has signed in as this user since their last reset."""
    signed = f"known {user_id} {_recovery_digest(sql, user_id)}"
    return hmac.digest(site.secret_key().encode(), signed.encode(), "sha256").hex()[:32]


def _sign_up_limit() -> Limit:
    most = current_settings().hourly_sign_up_limit
    message = translatable("Too many accounts have been made from this address.")
    return Limit("too-many-sign-ups", most, clock.HOUR, message)


def _recovery_digest(reader: Reader, user_id: int | None) -> str | None:
    stored: str | None = reader.scalar(select(User.recovery_digest).where(User.id == user_id))
    return stored


def _password_hash(reader: Reader, user_id: int | None) -> str | None:
    stored: str | None = reader.scalar(select(User.password_hash).where(User.id == user_id))
    return stored


def _require_open(reader: Reader) -> None:
    if not site.sign_ups_open(reader):
        raise Forbidden("sign-ups-closed", _("Sign-ups are closed for now."))


def _unsuspended(user: Profile) -> Profile:
    """Call it after the proof, so that a stranger does not learn of the suspension."""
    if not user.active:
        raise Forbidden("suspended", _("This account is suspended."), user_id=user.id)
    return user


def _wrong_password() -> Unauthenticated:
    return Unauthenticated("wrong-credentials", _("The handle or the password is wrong."))


def _wrong_code() -> Unauthenticated:
    return Unauthenticated("wrong-credentials", _("The handle or the recovery code is wrong."))
