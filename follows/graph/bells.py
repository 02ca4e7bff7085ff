"""The bell: a follower asks to hear at once. It ends with the follow, and outlasts a suspension.

Callers hold the locks of both users.
"""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select

from follows.db.models import Bell
from follows.db.parameters import IDS
from follows.store.transaction import Transaction

_INSERT = insert(Bell)
_DELETE = delete(Bell).where(Bell.id.in_(IDS))
_AMONG = select(Bell.follower_id, Bell.followee_id).where(Bell.id.in_(IDS)).order_by(Bell.id)


def switch(tx: Transaction, follow_id: int, follower_id: int, followee_id: int, on: bool) -> None:
    """Turns a bell on or off. The caller has checked that this changes it."""
    if on:
        tx.run(_INSERT, id=follow_id, follower_id=follower_id, followee_id=followee_id)
    else:
        end_with(tx, [follow_id])
    tx.record("follow.updated", follower_id, followee_id, "bell-on" if on else "bell-off")


def end_with(tx: Transaction, follow_ids: Sequence[int]) -> None:
    tx.run(_DELETE, ids=follow_ids)


def announce(tx: Transaction, follow_ids: Sequence[int]) -> None:
    """Logs the bells of restored follows, which a reader of the events takes for new follows."""
    for follower_id, followee_id in tx.rows(_AMONG, ids=follow_ids):
        tx.record("follow.updated", follower_id, followee_id, "bell-on")
