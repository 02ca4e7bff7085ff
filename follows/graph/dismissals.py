"""Whom a user does not want suggested: those they dismissed, and those they stopped following."""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select

from follows.accounts.callers import Actor
from follows.db.connection import sql
from follows.db.models import Dismissal
from follows.db.parameters import IDS, number
from follows.store.transaction import Transaction, transactional

_OF_PAIR = (Dismissal.user_id == number("user")) & (Dismissal.suggested_id == number("other"))
_ADD = insert(Dismissal).from_select(
    ["user_id", "suggested_id"],
    select(number("user"), number("other")).where(
        ~select(Dismissal.user_id).where(_OF_PAIR).exists()
    ),
)
_AMONG = select(Dismissal.suggested_id).where(
    Dismissal.user_id == number("user"), Dismissal.suggested_id.in_(IDS)
)


def add(tx: Transaction, user_id: int, other_id: int) -> None:
    """The caller has locked both users."""
    tx.run(_ADD, user=user_id, other=other_id)


@transactional
def undo(tx: Transaction, actor: Actor, other_id: int) -> None:
    tx.active_pair(actor.id, other_id)
    tx.run(delete(Dismissal).filter_by(user_id=actor.id, suggested_id=other_id))


def among(user_id: int, other_ids: Sequence[int]) -> set[int]:
    return set(sql.column(_AMONG, user=user_id, ids=other_ids))
