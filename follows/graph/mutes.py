"""Someone muted gives no notice and is not suggested. Follows stay, and they are not told."""

from follows.accounts.callers import Actor
from follows.errors import Invalid, NotFound
from follows.graph import ties
from follows.graph.relations import MUTE
from follows.i18n import _
from follows.store.transaction import Transaction, transactional


def create(tx: Transaction, actor: Actor, other_id: int) -> bool:
    """Returns whether the mute is new."""
    tx.lock(actor.id, other_id)
    tx.active_person(actor.id)
    if other_id == actor.id:
        raise Invalid("user_id", "self-mute", _("Cannot mute yourself."))
    tx.user(other_id)
    if ties.between(actor.id, other_id, tx).muting:
        return False
    MUTE.add(tx, actor.id, other_id)
    return True


mute = transactional(create)


@transactional
def unmute(tx: Transaction, actor: Actor, other_id: int) -> None:
    tx.lock(actor.id, other_id)
    tx.active_user(actor.id)
    tx.user(other_id)
    if not MUTE.drop(tx, actor.id, other_id):
        raise NotFound("not-muting", _("There is no such mute."))
