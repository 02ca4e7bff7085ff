"""Follow, unfollow and remove a follower. Buttons, API calls, batches and imports all end here."""

from typing import Literal

from follows.accounts.callers import Actor
from follows.db.events import Reason
from follows.errors import Forbidden, Invalid, NotFound
from follows.graph import edges, limits, notices, requests, rules, ties
from follows.store.transaction import Transaction, transactional

Outcome = Literal["followed", "already-following", "requested", "already-requested"]


def create(tx: Transaction, actor: Actor, followee_id: int) -> Outcome:
    tx.lock(actor.id, followee_id)
    follower = tx.active_user(actor.id)
    followee = tx.active_user(followee_id)
    standing = ties.between(actor.id, followee_id, tx)
    verdict = rules.verdict(follower, followee, standing)
    if verdict == "self-follow":
        raise Invalid("followee_id", "self-follow", "Cannot follow yourself.")
    if verdict in ("blocked", "unavailable"):
        raise Forbidden("cannot-follow", "You cannot follow this account.")
    if standing.archived:
        # A suspension has been lifted, and its job has not come to this follow yet.
        edges.restore(tx, edges.find_archived(tx, actor.id, followee_id))
    if verdict in ("already-following", "already-requested"):
        return verdict
    if actor.limited:
        limits.spend_follow(tx, follower)
    if verdict == "request":
        requests.create(tx, follower, followee)
        return "requested"
    edges.create(tx, actor.id, followee_id, standing.followed_by, "follow")
    notices.give(tx, followee_id, actor.id, "follow")
    return "followed"


follow = transactional(create)


@transactional
def unfollow(tx: Transaction, actor: Actor, followee_id: int) -> Literal["unfollowed", "withdrawn"]:
    """Ends a follow, or withdraws a request."""
    tx.lock(actor.id, followee_id)
    tx.active_user(actor.id)
    tx.user(followee_id)
    if edges.end(tx, actor.id, followee_id, "unfollow"):
        return "unfollowed"
    if requests.drop(tx, actor.id, followee_id, "withdrawn"):
        return "withdrawn"
    raise _not_following()


@transactional
def remove_follower(tx: Transaction, actor: Actor, follower_id: int) -> Literal["removed"]:
    tx.lock(actor.id, follower_id)
    tx.active_user(actor.id)
    take_away(tx, follower_id, actor.id)
    return "removed"


def take_away(
    tx: Transaction, follower_id: int, followee_id: int, reason: Reason = "removed"
) -> None:
    """For the followee or a moderator. The caller has locked both users."""
    tx.user(follower_id)
    if not edges.end(tx, follower_id, followee_id, reason):
        raise _not_following()
    notices.hide(tx, followee_id, follower_id)


def _not_following() -> NotFound:
    return NotFound("not-following", "There is no such follow.")
