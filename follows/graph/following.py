"""Follow, unfollow and remove a follower. Buttons, API calls, batches and imports all end here."""

from typing import Literal

from follows.accounts import features
from follows.accounts.callers import Actor
from follows.errors import Forbidden, Invalid, NotFound, not_a_person
from follows.graph import bells, dismissals, edges, limits, notices, requests, rules, ties
from follows.i18n import _
from follows.store.transaction import Transaction, transactional

Outcome = Literal["followed", "already-following", "requested", "already-requested"]


def create(tx: Transaction, actor: Actor, followee_id: int, notify: bool | None = None) -> Outcome:
    """Follows, or asks to. `notify` sets the bell, even on a repeat, and None leaves it alone."""
    follower, followee = tx.active_pair(actor.id, followee_id)
    standing = ties.between(actor.id, followee_id, tx)
    verdict = rules.verdict(follower, followee, standing)
    if verdict == "not-a-person":
        raise not_a_person()
    if verdict == "self-follow":
        raise Invalid("followee_id", "self-follow", _("Cannot follow yourself."))
    if verdict in ("blocked", "unavailable"):
        raise Forbidden("cannot-follow", _("You cannot follow this account."))
    if notify and not standing.notify:
        features.require("bells", actor)
    if standing.archived:
        # A suspension has been lifted, and its job has not come to this follow yet.
        edges.restore(tx, edges.find_archived(tx, actor.id, followee_id))
    if verdict == "already-following" and notify is not None:
        _switch_bell(tx, actor.id, followee_id, standing, notify)
    if verdict == "already-requested" and notify is not None:
        requests.set_notify(tx, actor.id, followee_id, notify)
    if verdict in ("already-following", "already-requested"):
        return verdict
    if actor.limited:
        limits.spend_follow(tx, follower)
    if standing.followed_by:
        notices.mark_answered(tx, actor.id, followee_id)
    if verdict == "request":
        requests.create(tx, follower, followee, bool(notify))
        return "requested"
    follow_id = edges.create(tx, actor.id, followee_id, standing.followed_by, "follow")
    notices.give(tx, followee_id, actor.id, "follow")
    if notify:
        bells.switch(tx, follow_id, actor.id, followee_id, True)
    return "followed"


follow = transactional(create)


@transactional
def set_bell(tx: Transaction, actor: Actor, followee_id: int, on: bool) -> None:
    tx.active_pair(actor.id, followee_id)
    if not (standing := ties.between(actor.id, followee_id, tx)).following:
        raise _not_following()
    if on and not standing.notify:
        features.require("bells", actor)
    _switch_bell(tx, actor.id, followee_id, standing, on)


def _switch_bell(
    tx: Transaction, follower_id: int, followee_id: int, standing: ties.Ties, on: bool
) -> None:
    if standing.notify != on:
        [edge] = edges.find(tx, follower_id, followee_id)
        bells.switch(tx, edge.id, follower_id, followee_id, on)


@transactional
def unfollow(tx: Transaction, actor: Actor, followee_id: int) -> Literal["unfollowed", "withdrawn"]:
    """Ends a follow, or withdraws a request."""
    tx.pair(actor.id, followee_id)
    if edges.end(tx, actor.id, followee_id, "unfollow"):
        dismissals.add(tx, actor.id, followee_id)
        return "unfollowed"
    if _withdraw(tx, actor.id, followee_id):
        return "withdrawn"
    raise _not_following()


@transactional
def withdraw(tx: Transaction, actor: Actor, followee_id: int) -> Literal["withdrawn"]:
    """Withdraws a request. If it has been accepted meanwhile, the follow stays."""
    tx.pair(actor.id, followee_id)
    if not _withdraw(tx, actor.id, followee_id):
        raise requests.no_request()
    return "withdrawn"


def _withdraw(tx: Transaction, follower_id: int, followee_id: int) -> bool:
    if dropped := requests.drop(tx, follower_id, followee_id, "withdrawn"):
        dismissals.add(tx, follower_id, followee_id)
    return dropped


@transactional
def remove_follower(tx: Transaction, actor: Actor, follower_id: int) -> Literal["removed"]:
    tx.pair(actor.id, follower_id)
    take_away(tx, follower_id, actor.id)
    return "removed"


def take_away(tx: Transaction, follower_id: int, followee_id: int) -> None:
    """Ends a follow for its followee or for a moderator. The caller has locked both users."""
    if not edges.end(tx, follower_id, followee_id, "removed"):
        raise _not_following()
    notices.hide(tx, followee_id, follower_id)


def _not_following() -> NotFound:
    return NotFound("not-following", _("There is no such follow."))
