"""A Follow that was pressed before signing in. It waits in a cookie, whichever way leads in."""

from follows.accounts.callers import Actor, Caller
from follows.common import clock
from follows.db.records import Profile
from follows.errors import Problem
from follows.graph import following
from follows.store import reads
from follows.web.auth import cookies, csrf
from follows.web.pages import news

LIFETIME_SECONDS = 30 * clock.MINUTE


def remember(followee_id: int) -> None:
    """Only for a press on our own page, so that nothing elsewhere can cause a follow."""
    if csrf.comes_from_our_page():
        cookies.seal("intent", followee_id, LIFETIME_SECONDS)


def waiting() -> Profile | None:
    """Whom the visitor is about to follow."""
    followee_id = cookies.unseal("intent")
    followee = None if followee_id is None else reads.profiles([followee_id]).get(followee_id)
    return followee if followee and followee.active else None


def carry_out(caller: Caller) -> str:
    """Once, for whoever has now signed in. Returns what to tell them, if anything."""
    if caller.user is None or (followee_id := cookies.take("intent")) in (None, caller.user.id):
        return ""
    try:
        outcome = following.follow(Actor(caller.user.id), followee_id)
        return news.of(outcome, reads.active_profile(followee_id))
    except Problem as refusal:
        return refusal.message
