"""A token is a signature of the session, so it lasts as long as that, in however old a tab.

A visitor's is tied to a cookie of its own, which guards the sign-in forms. Where a host owns the
accounts, sessions are short or absent, so a token is tied to that cookie and to the user.

A token begins with the id of whoever was signed in, so every form says for whom it was drawn.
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
    if g.get("csrf_basis") != basis:
        g.csrf_basis, g.csrf_token = basis, f"{_viewer()}.{_signature(basis)}"
    return str(g.csrf_token)


def check() -> None:
    # A visitor's form may have been opened before they signed in, in another tab.
    visitor = cookies.read("visitor") if request.blueprint in ("sessions", "languages") else ""
    if not signs(_signed_in_basis(), visitor):
        message = (
            "The CSRF token is missing or out of date. Reload the page and try again."
            if request.answer == "json"
            else stale_page_message()
        )
        raise Forbidden("csrf", message)


def shown_viewer() -> str:
    """The id of the user for whom the form was drawn. It is empty for a visitor."""
    return given_token().rpartition(".")[0]


def is_for_someone_else(token: str | None = None) -> bool:
    """Asks of the request's own token, unless another is given."""
    viewer, dot, _signed = (given_token() if token is None else token).rpartition(".")
    return bool(dot and request.caller.user) and viewer != _viewer()


def stale_page_message(token: str | None = None) -> str:
    if is_for_someone_else(token):
        return someone_else_message()
    return _(
        "This page was opened before you last signed in, so nothing was changed. Please try again."
    )


def someone_else_message() -> str:
    user = request.caller.user
    # Isolated as <bdi> would, so that a right-to-left name cannot reorder the sentence.
    name = f"\u2068{user.name}\u2069 (\u2066@{user.handle}\u2069)" if user else ""
    return _("You are now signed in as {name}, so nothing was changed.", name=name)


def comes_from_our_page() -> bool:
    """For a POST with no session. One that has ended may have taken its cookie with it."""
    return request.method == "POST" and (
        signs(cookies.read("visitor"), cookies.read("session"))
        or request.headers.get("Origin") == request.site_origin
    )


def signs(*bases: str) -> bool:
    """Whether the request's token is that of one of these cookies."""
    given = given_token().rpartition(".")[2]
    return any(
        basis and hmac.compare_digest(given.encode(), _signature(basis).encode()) for basis in bases
    )


def given_token() -> str:
    return request.headers.get("X-CSRF-Token") or request.form.get("csrf_token", "")


def _viewer() -> str:
    return str(request.caller.user_id) if request.caller.user else ""


def _signed_in_basis() -> str:
    if request.session_token and current_settings().sign_in_url:
        return f"{cookies.visitor()} {request.caller.user_id}"
    return request.session_token


def _signature(basis: str) -> str:
    return hmac.digest(cookies.secret_key().encode(), f"csrf {basis}".encode(), "sha256").hex()[:32]
