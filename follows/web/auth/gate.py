"""What every request passes before its view: the host name, credentials and the CSRF token."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Response

from follows.accounts import callers, delegation, keys, sessions
from follows.accounts.callers import Caller
from follows.errors import Malformed, Unauthenticated
from follows.i18n import _
from follows.settings import current_settings
from follows.web import bodies, language, urls
from follows.web.api import user_ids
from follows.web.auth import cookies, csrf, held_forms, host, intent, renewal
from follows.web.middleware import ENDPOINT
from follows.web.request import request
from follows.web.responses import redirect_to

_SAFE_METHODS = ("GET", "HEAD")
_KEY_PREFIXES = ("fs_", "fp_", delegation.TOKEN_PREFIX)
# Probes and scrapers call a server by its own address.
_ANY_HOST = ("operations.alive", "operations.ready", "operations.prometheus")
_SAME_FOR_EVERYONE = ("static", "embed.script", "operations.alive", "operations.ready")


def admit() -> Response | None:
    environ, settings = request.environ, current_settings()
    environ[ENDPOINT] = endpoint = request.endpoint
    if _are_the_hosts(environ.get("HTTP_AUTHORIZATION")):
        del environ["HTTP_AUTHORIZATION"]
    language.choose()
    bodies.require_whole(environ)
    name = environ.get("HTTP_HOST") or environ["SERVER_NAME"]
    # A mounted site has the names of its host, which checks them.
    takes_any = settings.mounted or endpoint in _ANY_HOST
    if not (takes_any or _is_ours(name, settings.public_url, settings.allowed_hosts)):
        raise Malformed(
            "unknown-host",
            "This site is not served under that host name. "
            "See FOLLOWS_PUBLIC_URL and FOLLOWS_ALLOWED_HOSTS.",
        )
    if request.method == "OPTIONS":
        # A browser's preflight brings no key, so it names nobody. Flask answers it without a view.
        return None

    is_public = endpoint in _SAME_FOR_EVERYONE or (
        endpoint == "portraits.image" and not settings.members_only
    )
    if "HTTP_AUTHORIZATION" in environ:
        request.caller = _key_holder(environ["HTTP_AUTHORIZATION"])
    elif settings.mounted and not is_public:
        host.identify()
    elif "HTTP_COOKIE" in environ and not is_public:
        _resume_session()
    if request.caller.user:
        language.choose(request.caller.user)
    if request.session_token and request.method not in _SAFE_METHODS and endpoint:
        csrf.check()
    if "HTTP_FOLLOWS_ACT_AS" in environ:
        callers.require_service(request.caller)
        request.caller = delegation.act_as(request.caller, user_ids.in_header("Follows-Act-As"))
    if request.view_args:
        user_ids.resolve_in_path(request.view_args)
    if settings.sign_in_url:
        host.refuse_its_business()
    return _go_on_after_signing_in()


def _go_on_after_signing_in() -> Response | None:
    """Finishes what was pressed or sent before the way through a host's login."""
    if request.method != "GET" or request.answer != "page" or request.blueprint == "sessions":
        return None
    if intent.PARAMETER in request.args:
        plain, message = intent.carry_out(address := urls.here_with_query())
        if plain != address:
            return redirect_to(urls.local_path(plain), message)
    has_come_back = current_settings().sign_in_url and request.caller.user
    return held_forms.send_again() if has_come_back else None


def _are_the_hosts(credentials: str | None) -> bool:
    """A browser sends HTTP Basic to every path, and a proxy may add the host's own bearer token."""
    settings = current_settings()
    if credentials is None or not settings.sign_in_url:
        return False
    scheme, _, key = credentials.strip().partition(" ")
    if scheme.lower() != "bearer":
        return True
    return settings.mounted and not key.strip().startswith(_KEY_PREFIXES)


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
        return
    signing_in = request.blueprint == "sessions"
    to_be_renewed = renewal.is_due() and not signing_in
    if not to_be_renewed:
        cookies.clear("session")
    reading_a_page = request.answer == "page" and request.method in _SAFE_METHODS
    if to_be_renewed or not (reading_a_page or signing_in):
        raise Unauthenticated("session-expired", _("Your session has ended. Sign in again."))


@lru_cache(256)
def _is_ours(given: str, public_url: str, also: frozenset[str]) -> bool:
    """Without this, a page whose name resolves to 127.0.0.1 could use a site on loopback."""
    try:
        name = urlsplit(f"//{given}").hostname or ""
        if any(character in given for character in "@/?#\\"):
            return False
        if name in also:
            return True
        if public_url:
            return name == urlsplit(public_url).hostname
        return name.rstrip(".").rpartition(".")[2] == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
