"""Adding and removing a one-sided relation, such as a block or a mute."""

from follows.accounts.callers import Actor
from follows.graph import edges, notices, requests
from follows.graph.relations import OneSided
from follows.store.transaction import Transaction, transactional


def create(tx: Transaction, relation: OneSided, actor: Actor, other_id: int) -> bool:
    """Returns whether it is new."""
    tx.lock(actor.id, other_id)
    tx.active_person(actor.id)
    if other_id == actor.id:
        raise relation.refusal_of_self()
    tx.user(other_id)
    if tx.first(relation.row(actor.id, other_id)):
        return False
    if relation.ends_follows:
        for one, other in ((actor.id, other_id), (other_id, actor.id)):
            edges.end(tx, one, other, "block")
            requests.drop(tx, one, other, "block")
            notices.hide_all(tx, one, other)
    relation.add(tx, actor.id, other_id)
    return True


add = transactional(create)


@transactional
def remove(tx: Transaction, relation: OneSided, actor: Actor, other_id: int) -> None:
    tx.lock(actor.id, other_id)
    tx.active_user(actor.id)
    tx.user(other_id)
    if not relation.drop(tx, actor.id, other_id):
        raise relation.refusal_of_missing()
