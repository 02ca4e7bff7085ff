"""What every request passes before its view: the host name, credentials and the CSRF token."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from follows.accounts import callers, delegation, keys, sessions
from follows.accounts.callers import Caller
from follows.errors import Malformed, Unauthenticated
from follows.settings import current_settings
from follows.web import bodies
from follows.web.api import user_ids
from follows.web.auth import cookies, csrf
from follows.web.middleware import ENDPOINT
from follows.web.request import request

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# Probes and scrapers call a server by its own address.
_ANY_HOST = ("operations.alive", "operations.ready", "operations.prometheus")
_SAME_FOR_EVERYONE = ("static", "portraits.image", "operations.alive", "operations.ready")


def admit() -> None:
    environ = request.environ
    environ[ENDPOINT] = endpoint = request.endpoint
    bodies.require_whole(environ)
    host = environ.get("HTTP_HOST") or environ["SERVER_NAME"]
    if not _is_ours(host, current_settings().public_url) and endpoint not in _ANY_HOST:
        raise Malformed(
            "unknown-host", "This site is not served under that host name. See FOLLOWS_PUBLIC_URL."
        )

    if "HTTP_AUTHORIZATION" in environ:
        request.caller = _key_holder(environ["HTTP_AUTHORIZATION"])
    elif "HTTP_COOKIE" in environ and endpoint not in _SAME_FOR_EVERYONE:
        _resume_session()
    if "HTTP_FOLLOWS_ACT_AS" in environ:
        callers.require_service(request.caller)
        request.caller = delegation.act_as(request.caller, user_ids.in_header("Follows-Act-As"))
    if request.view_args:
        user_ids.resolve_in_path(request.view_args)


def _key_holder(authorization: str) -> Caller:
    scheme, _, key = authorization.strip().partition(" ")
    key, caller = key.strip(), None
    if scheme.lower() == "bearer" and key.startswith(delegation.TOKEN_PREFIX):
        caller = delegation.token_holder(key)
    elif scheme.lower() == "bearer":
        caller = keys.caller_for(key, for_reading=request.method in _SAFE_METHODS)
    if caller is None:
        raise Unauthenticated(
            "invalid-key", "That key is wrong, expired, revoked, or of a suspended account."
        )
    return caller


def _resume_session() -> None:
    if not (token := cookies.read("session")):
        return
    if caller := sessions.caller_for(token):
        request.caller, request.session_token = caller, token
        if request.method not in _SAFE_METHODS and request.routing_exception is None:
            csrf.check()
        return
    cookies.clear("session")
    reading_a_page = request.answer == "page" and request.method in _SAFE_METHODS
    if not (reading_a_page or request.blueprint == "sessions"):
        raise Unauthenticated("session-expired", "Your session has ended. Sign in again.")


@lru_cache(256)
def _is_ours(host: str, public_url: str) -> bool:
    """Without this, a page whose name resolves to 127.0.0.1 could use a site on loopback."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if any(character in host for character in "@/?#\\"):
            return False
        if public_url:
            return name == urlsplit(public_url).hostname
        return name.rstrip(".").rpartition(".")[2] == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
