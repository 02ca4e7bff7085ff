"""What a user is told of: new followers, requests and acceptances."""

from typing import Literal

from sqlalchemy import delete, func, insert, select, update

from follows.common import clock
from follows.db.connection import Connection, write_one
from follows.db.models import Notice, User
from follows.db.parameters import number
from follows.graph.relations import MUTE
from follows.store.transaction import Transaction

QUIET_SECONDS = 7 * clock.DAY

Kind = Literal["follow", "request", "accepted"]

_OF_PAIR = (Notice.actor_id == number("actor")) & (Notice.user_id == number("user"))
_MUTED = MUTE.row(number("user"), number("actor")).exists()
# This gives no row if the actor is muted, and a row of nulls if there is no earlier notice.
_EARLIER = (
    select(Notice.id, Notice.kind, Notice.hidden, Notice.created_at)
    .select_from(User)
    .outerjoin(Notice, _OF_PAIR)
    .where(User.id == number("user"), ~_MUTED)
)
_GIVE = insert(Notice)
_HIDE_ALL = update(Notice).where(_OF_PAIR).values(hidden=True)
_HIDE = _HIDE_ALL.where(Notice.kind != "accepted")
_NOW_FOLLOWS = update(Notice).where(_OF_PAIR, Notice.kind == "request").values(kind="follow")
_ANSWER = update(Notice).where(_OF_PAIR, Notice.kind == "follow").values(answered=True)


def give(tx: Transaction, user_id: int, actor_id: int, kind: Kind) -> None:
    """Tells the user of the event that was recorded last.

    A repeat within a week only shows the earlier notice again.
    """
    if not tx.users[user_id].is_person:
        return
    if not (earlier := tx.rows(_EARLIER, user=user_id, actor=actor_id)):
        return
    for notice_id, was, hidden, at in earlier:
        if notice_id is None or (was == "accepted") != (kind == "accepted"):
            continue
        if at <= tx.now - QUIET_SECONDS:
            tx.run(delete(Notice).filter_by(id=notice_id))
            break
        if hidden or was != kind:
            tx.run(update(Notice).filter_by(id=notice_id).values(kind=kind, hidden=False))
        return
    tx.run(_GIVE, user_id=user_id, actor_id=actor_id, kind=kind, created_at=tx.now)
    tx.record_notice(user_id)


def mark_accepted(tx: Transaction, followee_id: int, follower_id: int) -> None:
    tx.run(_NOW_FOLLOWS, user=followee_id, actor=follower_id)
    give(tx, follower_id, followee_id, "accepted")


def mark_answered(tx: Transaction, user_id: int, follower_id: int) -> None:
    """To accept someone, or to follow them back, is to have read their notice."""
    tx.run(_ANSWER, user=user_id, actor=follower_id)


def hide(connection: Connection, followee_id: int, follower_id: int) -> None:
    """Hides the notice of a follow or a request."""
    connection.run(_HIDE, user=followee_id, actor=follower_id)


def hide_all(connection: Connection, user_id: int, actor_id: int) -> None:
    connection.run(_HIDE_ALL, user=user_id, actor=actor_id)


def mark_seen(user_id: int, up_to: int | None = None) -> None:
    """Marks notices as read. A page passes its newest as `up_to`, since more may have come."""
    user = update(User).filter_by(id=user_id)
    if up_to is None:
        newest = select(func.coalesce(func.max(Notice.id), 0)).where(Notice.user_id == user_id)
        write_one(user.values(last_seen_notice_id=newest.scalar_subquery()))
    else:
        write_one(user.where(User.last_seen_notice_id < up_to).values(last_seen_notice_id=up_to))
