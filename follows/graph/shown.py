"""A follow button's press carries the state that it showed, and counts only while that holds."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from follows.accounts.callers import Actor
from follows.db.records import Card
from follows.graph import following, one_sided, ties
from follows.graph.relations import BLOCK
from follows.graph.ties import Ties
from follows.store.transaction import Transaction, once_locked

# Following a private account is a state of its own, because its button asks before it unfollows.
State = Literal["none", "requested", "following", "following-private", "blocking"]

# The outcome of a press that came too late, by the state that it met.
_ALREADY: dict[State, str] = {
    "none": "not-following",
    "requested": "already-requested",
    "following": "already-following",
    "following-private": "already-following",
    "blocking": "block.already_added",
}


class _NoLongerSo(Exception):
    def __init__(self, now: State) -> None:
        self.now = now


def state_of(other: Card, standing: Ties) -> State:
    if standing.blocking:
        return "blocking"
    if standing.following:
        return "following-private" if other.private and other.active else "following"
    return "requested" if standing.requested else "none"


def if_still(state: State, actor: Actor, other_id: int, verb: Callable[[], str]) -> str:
    """Gives the verb's outcome. If the state is another by now, the outcome says that instead."""

    def check(tx: Transaction) -> None:
        # Every verb locks its two users in one call, so the other is locked too.
        now = state_of(tx.user(other_id), ties.between(actor.id, other_id, tx))
        if now != state:
            raise _NoLongerSo(now)

    try:
        with once_locked(actor.id, check):
            return verb()
    except _NoLongerSo as change:
        return _too_late(state, change.now)


def press(state: State, actor: Actor, other_id: int) -> str:
    """Does what a follow button in this state does."""
    verbs: dict[State, Callable[[Actor, int], str]] = {
        "none": following.follow,
        "blocking": _unblock,
    }
    verb = partial(verbs.get(state, following.unfollow), actor, other_id)
    return if_still(state, actor, other_id, verb)


def _unblock(actor: Actor, other_id: int) -> str:
    one_sided.remove(BLOCK, actor, other_id)
    return "block.removed"


def _too_late(state: State, now: State) -> str:
    if state == "blocking":
        return "block.already_removed"
    if state == "requested" and now != "blocking":
        return "not-requested" if now == "none" else "was-accepted"
    return "now-private" if (state, now) == ("following", "following-private") else _ALREADY[now]
