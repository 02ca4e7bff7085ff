"""A session that a host handed over lasts an hour. Going through the host again renews it.

The session's cookie outlives it, and a second cookie says when its hour is up. So a browser whose
session has run out is sent to the host, while one that was signed out stays a visitor.
"""

from follows.accounts import sessions
from follows.common import clock
from follows.settings import current_settings
from follows.web.auth import cookies
from follows.web.request import request

# A page renews this early, so that the session does not end while a press is on its way.
_EARLY_SECONDS = clock.MINUTE


def schedule() -> None:
    if current_settings().sign_in_url:
        due = clock.now() + sessions.HANDED_OVER_SECONDS - _EARLY_SECONDS
        cookies.seal("renewal", due, sessions.LIFETIME_SECONDS)


def is_due() -> bool:
    return _seconds_left() == 0


def seconds_for_this_page() -> int | None:
    """How long the page may stand open before a press must renew first. None if it never must."""
    return _seconds_left() if request.caller.session_id else None


def _seconds_left() -> int | None:
    due = cookies.unseal("renewal") if current_settings().sign_in_url else None
    return None if due is None else max(0, int(due) - clock.now())
