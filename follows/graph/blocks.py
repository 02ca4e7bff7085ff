from sqlalchemy import delete, insert

from follows.accounts.callers import Actor
from follows.db.compiler import number
from follows.db.events import Reason
from follows.db.models import Block
from follows.errors import Invalid, NotFound
from follows.graph import edges, notices, requests, ties
from follows.store.transaction import Transaction, transactional

_DELETE = delete(Block).where(
    Block.blocker_id == number("blocker"), Block.blocked_id == number("blocked")
)


def create(tx: Transaction, actor: Actor, other_id: int) -> bool:
    """Returns whether the block is new."""
    tx.lock(actor.id, other_id)
    tx.active_user(actor.id)
    if other_id == actor.id:
        raise Invalid("user_id", "self-block", "Cannot block yourself.")
    tx.user(other_id)
    if ties.between(actor.id, other_id, tx).blocking:
        return False
    for one, other in ((actor.id, other_id), (other_id, actor.id)):
        edges.end(tx, one, other, "block")
        requests.drop(tx, one, other, "block")
        notices.hide_all(tx, one, other)
    tx.run(insert(Block), blocker_id=actor.id, blocked_id=other_id, created_at=tx.now)
    tx.record("block.created", actor.id, other_id)
    return True


block = transactional(create)


@transactional
def unblock(tx: Transaction, actor: Actor, other_id: int) -> None:
    tx.lock(actor.id, other_id)
    tx.active_user(actor.id)
    tx.user(other_id)
    if not drop(tx, actor.id, other_id):
        raise NotFound("not-blocking", "There is no such block.")


def drop(tx: Transaction, blocker_id: int, blocked_id: int, reason: Reason | None = None) -> bool:
    dropped = bool(tx.run(_DELETE, blocker=blocker_id, blocked=blocked_id))
    if dropped:
        tx.record("block.deleted", blocker_id, blocked_id, reason)
    return dropped
