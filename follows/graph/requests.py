"""Requests to follow. A request counts nowhere until it is accepted."""

from sqlalchemy import bindparam, func, select, update

from follows.accounts.callers import Actor
from follows.db import planner
from follows.db.connection import sql
from follows.db.events import Reason
from follows.db.models import FollowRequest, User
from follows.db.parameters import number
from follows.db.records import Profile
from follows.errors import NotFound
from follows.graph import bells, counting, edges, notices, ties
from follows.graph.relations import REQUEST
from follows.i18n import _
from follows.store import jobs, list_queries
from follows.store.transaction import Transaction, transactional

BATCH = 100

_OF_PAIR = (REQUEST.source == number("follower")) & (REQUEST.target == number("followee"))
_NOTIFY = select(FollowRequest.notify).where(_OF_PAIR)
_SET_NOTIFY = update(FollowRequest).where(_OF_PAIR).values(notify=bindparam("wanted"))
_REQUESTERS = select(FollowRequest.follower_id).join(User, User.id == FollowRequest.follower_id)
_ASKING = _REQUESTERS.where(FollowRequest.followee_id == number("user"))
_ACCEPTABLE = _ASKING.where(User.status != "deleted", ~User.restricted)
_NEXT_ACCEPTABLE = _ACCEPTABLE.order_by(FollowRequest.id).limit(BATCH)
_COUNT_ACCEPTABLE = _ACCEPTABLE.with_only_columns(func.count())
_SHOWN = list_queries.in_order(_REQUESTERS.where(planner.is_active()), REQUEST.target, owner="user")
_COUNT_SHOWN = counting.query_for(_SHOWN.where(~User.restricted))
_WAITING = _SHOWN.limit(number("most"))


def create(tx: Transaction, follower: Profile, followee: Profile, notify: bool = False) -> None:
    REQUEST.add(tx, follower.id, followee.id, "follow", notify=notify)
    if not follower.restricted:
        notices.give(tx, followee.id, follower.id, "request")


def set_notify(tx: Transaction, follower_id: int, followee_id: int, notify: bool) -> None:
    tx.run(_SET_NOTIFY, follower=follower_id, followee=followee_id, wanted=notify)


def drop(tx: Transaction, follower_id: int, followee_id: int, reason: Reason) -> bool:
    """Returns whether there was a request."""
    if not REQUEST.drop(tx, follower_id, followee_id, reason):
        return False
    notices.hide(tx, followee_id, follower_id)
    return True


@transactional
def accept(tx: Transaction, actor: Actor, follower_id: int) -> None:
    tx.active_pair(actor.id, follower_id)
    if not _turn_into_follow(tx, follower_id, actor.id):
        raise no_request()
    notices.mark_answered(tx, actor.id, follower_id)


@transactional
def decline(tx: Transaction, actor: Actor, follower_id: int) -> None:
    tx.active_pair(actor.id, follower_id)
    if not drop(tx, follower_id, actor.id, "declined"):
        raise no_request()


def count_acceptable(user_id: int) -> int | None:
    """Counts the requests on the account's page that would be accepted if it went public."""
    return counting.count(sql, _COUNT_SHOWN, user=user_id)


def count_waiting(user_id: int, most: int) -> int:
    """Counts up to `most` of the requests that the account's page lists."""
    return len(sql.column(_WAITING, user=user_id, most=most))


def start_accepting(tx: Transaction, user_id: int) -> jobs.Progress | None:
    """Starts the job that accepts the requests to an account which has gone public."""
    waiting = tx.scalar(_COUNT_ACCEPTABLE, user=user_id)
    return jobs.start(tx, ACCEPT_ALL, user_id, waiting) if waiting else None


def _accept_batch(tx: Transaction, user_id: int) -> int | None:
    follower_ids = tx.column(_NEXT_ACCEPTABLE, user=user_id)
    tx.lock(user_id, *follower_ids)
    followee = tx.users[user_id]
    if not follower_ids or followee.private or followee.status == "deleted":
        return None
    for follower_id in follower_ids:
        follower = tx.users[follower_id]
        if follower.status == "deleted" or follower.restricted:
            continue
        if _turn_into_follow(tx, follower_id, user_id) and not (
            follower.active and followee.active
        ):
            # Like the suspended user's other follows, it comes back with a lift.
            edges.archive(tx, edges.find(tx, follower_id, user_id))
    tx.drop_from_cache.add(user_id)
    return len(follower_ids)


ACCEPT_ALL = jobs.Kind("accept-requests", _accept_batch)


def _turn_into_follow(tx: Transaction, follower_id: int, followee_id: int) -> bool:
    notify = tx.scalar(_NOTIFY, follower=follower_id, followee=followee_id)
    if not REQUEST.drop(tx, follower_id, followee_id, "accepted"):
        return False
    mutual = ties.between(follower_id, followee_id, tx).followed_by
    follow_id = edges.create(tx, follower_id, followee_id, mutual, "accepted")
    notices.mark_accepted(tx, followee_id, follower_id)
    if notify:
        bells.switch(tx, follow_id, follower_id, followee_id, True)
    return True


def no_request() -> NotFound:
    return NotFound("no-request", _("There is no such request."))
