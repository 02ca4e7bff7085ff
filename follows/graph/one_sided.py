"""Adding and removing a one-sided relation, such as a block or a mute."""

from follows.accounts import features
from follows.accounts.callers import Actor
from follows.db.events import Reason
from follows.errors import not_a_person
from follows.graph import edges, notices, requests, rules
from follows.graph.relations import OneSided
from follows.store.transaction import Transaction, transactional


def create(tx: Transaction, relation: OneSided, actor: Actor, other_id: int) -> bool:
    """Returns whether it is new."""
    user, other = tx.pair(actor.id, other_id)
    verdict = rules.one_sided_verdict(user, other, bool(tx.first(relation.row(user.id, other.id))))
    if verdict == "not-a-person":
        raise not_a_person()
    if verdict == "self-follow":
        raise relation.refusal_of_self()
    if verdict == "add":
        features.require(relation.feature, actor)
        store(tx, relation, actor.id, other_id)
    return verdict == "add"


def store(
    tx: Transaction,
    relation: OneSided,
    source_id: int,
    target_id: int,
    reason: Reason | None = None,
    **columns: int,
) -> None:
    """The caller has locked both users, and has asked `rules.one_sided_verdict`."""
    if relation.ends_follows:
        for one, other in ((source_id, target_id), (target_id, source_id)):
            edges.end(tx, one, other, "block")
            requests.drop(tx, one, other, "block")
            notices.hide_all(tx, one, other)
    relation.add(tx, source_id, target_id, reason, **columns)


add = transactional(create)


@transactional
def remove(tx: Transaction, relation: OneSided, actor: Actor, other_id: int) -> None:
    tx.pair(actor.id, other_id)
    if not relation.drop(tx, actor.id, other_id):
        raise relation.refusal_of_missing()
