"""The counts in the site's header."""

from follows.accounts import sessions
from follows.graph import requests
from follows.web.request import request


def unread() -> int:
    caller = request.caller
    # The count was read with the session, and this request may have lowered it since.
    may_have_fallen = request.method != "GET" or request.endpoint == "home.activity"
    if caller.user and caller.unread_notices and may_have_fallen:
        return sessions.count_unread(caller.user.id)
    return caller.unread_notices


def waiting() -> int:
    """Only restricted accounts have to ask a public one, whose header has no such count."""
    user = request.caller.user
    return (
        requests.count_waiting(user.id, sessions.MOST_UNREAD_COUNTED)
        if user and user.private
        else 0
    )
