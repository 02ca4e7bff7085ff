"""Whom a view admits. `@api` names one of these, and checks it before the view is entered."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from follows.accounts import callers
from follows.accounts.callers import VISITOR, Actor, Caller
from follows.accounts.scopes import Need
from follows.errors import Forbidden, NotFound, no_such_user
from follows.i18n import _
from follows.settings import current_settings
from follows.store import reads
from follows.web.auth import csrf
from follows.web.request import request

Access = Literal[
    "anyone", "browser", "demo", "credentials", "signed-in", "session", "user", "owner", "service",
    "moderator", "moderator-or-service", "admin", "admin-or-service", "admin-session",
]  # fmt: skip


class Rule(NamedTuple):
    words: str
    check: Callable[[Caller], object]
    # The scope that a service key needs to read and to write, unless the view names another.
    reading: Need = "own"
    writing: Need = "own"


def admit(
    access: Access, scope: Need | None, user_id: int | None, keyless_in_open_mode: bool
) -> Actor | None:
    """Returns whom the caller acts for, if the access is to the user in the path."""
    caller, is_open = request.caller, keyless_in_open_mode and _is_open_call()
    if not is_open:
        RULES[access].check(caller)
    need = scope or scope_of(access, request.method)
    if caller.allowed is not None:
        callers.require_scope(caller, need)
    elif need == "read" and current_settings().members_only and request.endpoint != "embed.buttons":
        # That view gives a visitor plain buttons, which say nothing of anyone.
        callers.require_credentials(caller)
    if user_id is not None and access == "owner":
        _require_control(caller, user_id)
    if user_id is not None and access == "user":
        return callers.acting_as(caller, user_id, without_key=is_open)
    return None


def scope_of(access: Access, method: str) -> Need:
    return RULES[access].reading if method in ("GET", "HEAD") else RULES[access].writing


def _is_open_call() -> bool:
    if request.caller is not VISITOR or request.answer != "json" or not current_settings().open_api:
        return False
    if request.headers.get("Origin", request.site_origin) != request.site_origin:
        raise Forbidden("foreign-origin", "Open API mode takes no calls from other sites' pages.")
    return True


def _require_control(caller: Caller, user_id: int) -> None:
    user = reads.profiles([user_id]).get(user_id)
    # A service can still delete someone who is suspended.
    if not (user and (user.active or (caller.service and user.status == "suspended"))):
        raise no_such_user()
    callers.require_account_control(caller, user)


def _require_demo(_caller: Caller) -> None:
    if not current_settings().demo:
        raise NotFound("not-found", _("There is nothing at this address."))
    csrf.check()


def _require_moderator_or_service(caller: Caller) -> None:
    if not caller.service:
        callers.require_moderator(caller)


def _require_admin_or_service(caller: Caller) -> None:
    if not caller.is_admin:
        callers.require_service(caller)


def _require_admin_in_person(caller: Caller) -> None:
    """For making credentials, which no key may do."""
    callers.require_admin(caller)
    callers.require_own_session(caller)


RULES: dict[Access, Rule] = {
    "anyone": Rule("Anyone", lambda _: None, "read", "nothing"),
    # No session guards the sign-in forms, so they check a visitor's CSRF token.
    "browser": Rule("Anyone who has opened the form", lambda _: csrf.check()),
    "demo": Rule("Anyone who has opened the demo's sign-in form", _require_demo),
    "credentials": Rule("A user, or a service", callers.require_credentials, "read", "reports"),
    "signed-in": Rule("A user", callers.require_user),
    "session": Rule("A user who signed in on this site", callers.require_own_session),
    "user": Rule("That user, or a service", callers.require_credentials, "read", "graph"),
    "owner": Rule(
        "That user, or a service if the user has no role",
        callers.require_credentials,
        "users",
        "users",
    ),
    "service": Rule("A service", callers.require_service, "users", "users"),
    "moderator": Rule("A moderator", callers.require_moderator),
    "moderator-or-service": Rule(
        "A moderator, or a service", _require_moderator_or_service, "users", "users"
    ),
    "admin": Rule("An admin", callers.require_admin),
    "admin-or-service": Rule(
        "A service, or for a thing an admin", _require_admin_or_service, "users", "users"
    ),
    "admin-session": Rule("An admin who signed in on this site", _require_admin_in_person),
}
