from follows.accounts.callers import Actor
from follows.db.events import Reason
from follows.errors import Invalid, NotFound
from follows.graph import edges, notices, requests, ties
from follows.graph.relations import BLOCK
from follows.i18n import _
from follows.store.transaction import Transaction, transactional


def create(tx: Transaction, actor: Actor, other_id: int) -> bool:
    """Returns whether the block is new."""
    tx.lock(actor.id, other_id)
    tx.active_person(actor.id)
    if other_id == actor.id:
        raise Invalid("user_id", "self-block", _("Cannot block yourself."))
    tx.user(other_id)
    if ties.between(actor.id, other_id, tx).blocking:
        return False
    for one, other in ((actor.id, other_id), (other_id, actor.id)):
        edges.end(tx, one, other, "block")
        requests.drop(tx, one, other, "block")
        notices.hide_all(tx, one, other)
    BLOCK.add(tx, actor.id, other_id)
    return True


block = transactional(create)


@transactional
def unblock(tx: Transaction, actor: Actor, other_id: int) -> None:
    tx.lock(actor.id, other_id)
    tx.active_user(actor.id)
    tx.user(other_id)
    if not drop(tx, actor.id, other_id):
        raise NotFound("not-blocking", _("There is no such block."))


def drop(tx: Transaction, blocker_id: int, blocked_id: int, reason: Reason | None = None) -> bool:
    return BLOCK.drop(tx, blocker_id, blocked_id, reason)
