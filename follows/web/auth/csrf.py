"""A token is a signature of the session, so it lasts as long as that, in however old a tab.

A visitor's is tied to a cookie of its own, which guards the sign-in forms. Where a host owns the
accounts, sessions are short or absent, so a token is tied to that cookie and to the user.
"""

import hmac

from flask import g

from follows.errors import Forbidden
from follows.i18n import _
from follows.settings import current_settings
from follows.web.auth import cookies
from follows.web.request import request


def token() -> str:
    basis = _signed_in_basis() or cookies.visitor()
    # A page asks several times.
    kept = vars(g)
    if kept.get("csrf_basis") != basis:
        kept.update(csrf_basis=basis, csrf_token=_signature(basis))
    return str(kept["csrf_token"])


def check() -> None:
    # A sign-in form may have been opened before its visitor signed in, in another tab.
    visitor = cookies.read("visitor") if request.blueprint == "sessions" else ""
    if not signs(_signed_in_basis(), visitor):
        message = (
            "The CSRF token is missing or out of date. Reload the page and try again."
            if request.answer == "json"
            else stale_page_message()
        )
        raise Forbidden("csrf", message)


def stale_page_message() -> str:
    return _(
        "This page was opened before you last signed in, so nothing was changed. Please try again."
    )


def comes_from_our_page() -> bool:
    """For a POST with no session. One that has ended may have taken its cookie with it."""
    return request.method == "POST" and (
        signs(cookies.read("visitor"), cookies.read("session"))
        or request.headers.get("Origin") == request.site_origin
    )


def signs(*bases: str) -> bool:
    """Whether the request's token is that of one of these cookies."""
    given = given_token()
    return any(
        basis and hmac.compare_digest(given.encode(), _signature(basis).encode()) for basis in bases
    )


def given_token() -> str:
    return request.headers.get("X-CSRF-Token") or request.form.get("csrf_token", "")


def _signed_in_basis() -> str:
    if request.session_token and current_settings().sign_in_url:
        return f"{cookies.visitor()} {request.caller.user_id}"
    return request.session_token


def _signature(basis: str) -> str:
    return hmac.digest(cookies.secret_key().encode(), f"csrf {basis}".encode(), "sha256").hex()[:32]
