"""When a host owns the accounts: who it says is signed in, and the way to its sign-in and back."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from itsdangerous import BadData

from follows.accounts import sessions
from follows.accounts.callers import Caller
from follows.accounts.host_fields import managed_by_host
from follows.common import clock
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.i18n import _
from follows.settings import current_settings
from follows.web.auth import cookies
from follows.web.request import request

# In the WSGI environ of a mounted site: a function that gives the `Visit`.
IDENTIFY = "follows.identify"
# Long enough to make an account at the host on the way.
STATE_SECONDS = clock.HOUR

_HOSTS_BUSINESS = {
    "sessions.sign_up_form",
    "sessions.sign_up",
    "sessions.sign_in_with_password",
    "sessions.recovery_form",
    "sessions.recover",
    "credentials.account",
    "credentials.change_password",
    "credentials.replace_recovery_code",
    "admin.administration.reset_link",
}
# A mounted site has no sessions of its own.
_ALSO_WHEN_MOUNTED = {"sessions.open_link", "sessions.use_link", "sessions.sign_out"}
_ONES_OWN = {"users.delete", "portraits.upload", "portraits.remove"}


class Visit(NamedTuple):
    """What a host says of a request to the site that it has mounted."""

    user: Profile | None = None
    language: str | None = None


def is_its_business(endpoint: str | None) -> bool:
    """Whether a host does this in our place, so that the route is refused to everyone."""
    settings = current_settings()
    return bool(settings.sign_in_url) and (
        endpoint in _HOSTS_BUSINESS or (endpoint in _ALSO_WHEN_MOUNTED and settings.mounted)
    )


def refuse_its_business() -> None:
    user = request.caller.user
    is_own = user is not None and user.id == (request.view_args or {}).get("user_id")
    if is_its_business(request.endpoint) or (request.endpoint in _ONES_OWN and is_own):
        raise managed_by_host()


def identify() -> None:
    """Makes whoever is signed in to the host the caller. One who is suspended stays a visitor."""
    if user := visit().user:
        if user.active:
            request.caller = Caller(user, unread_notices=sessions.count_unread(user.id))
            # No session is stored, but a write must still bring this browser's CSRF token.
            request.session_token = cookies.visitor()
        elif request.method not in ("GET", "HEAD"):
            raise suspended()


def visit() -> Visit:
    ask: Callable[[], Visit] = request.environ.get(IDENTIFY, Visit)
    return ask()


def is_suspended() -> bool:
    """Whether this visitor is signed in to the host, and suspended here."""
    user = visit().user
    return user is not None and user.status == "suspended"


def suspended() -> Forbidden:
    return Forbidden("suspended", _("This account is suspended."))


def sign_in_url(onward: str) -> str:
    settings = current_settings()
    url = urlsplit(settings.sign_in_url.replace("{next}", quote(onward, safe="/")))
    if not settings.mounted:
        added = {"state": _new_state(onward)}
    else:
        added = {} if "{next}" in settings.sign_in_url else {"next": onward}
    return url._replace(query="&".join(filter(None, (url.query, urlencode(added))))).geturl()


def onward_of(state: str) -> str:
    """Where the browser that began with this state was going. Empty if we did not make it."""
    return _opened(state)[1]


def began_here(state: str) -> bool:
    return bool(cookies.read("visitor")) and _opened(state)[0] == _this_browser()


def _new_state(onward: str) -> str:
    """Nothing is stored, so any number of tabs can be on their way at once."""
    return cookies.signer("state").dumps([_this_browser(), onward, clock.now() + STATE_SECONDS])


def _opened(state: str) -> tuple[str, str]:
    try:
        browser, onward, expires_at = cookies.signer("state").loads(state)
    except (BadData, UnicodeError):
        return "", ""
    return (browser if clock.now() < expires_at else ""), onward


def _this_browser() -> str:
    """A state shows in addresses and logs, so it must not give the cookie away."""
    return hashlib.sha256(cookies.visitor().encode()).hexdigest()[:32]
