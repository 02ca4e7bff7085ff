"""Each relation between two users, described once.

Ties, private lists, deletion, downloads and events all work from these.
"""

from typing import Any, cast

from sqlalchemy import Select, delete, insert, select

from follows.db import events
from follows.db.models import Block, Follow, FollowRequest, Mute
from follows.db.parameters import number
from follows.store.transaction import Transaction


class Relation:
    def __init__(self, name: str, model: Any, roles: tuple[str, str], ties: tuple[str, str]):
        """`name` begins its events' types. `roles` name its two ends, in columns and in events.

        `ties` are the fields of `Ties` that it sets, as seen from each end.
        """
        self.name, self.model, self.roles, self.ties = name, model, roles, ties
        self.source, self.target = (getattr(model, f"{role}_id") for role in roles)
        self._insert = insert(model)
        self._delete = delete(model).where(
            self.source == number("source"), self.target == number("target")
        )

    def row(self, source_id: Any, target_id: Any) -> Select[int]:
        """A query for the id of the row between two users."""
        return select(self.model.id).where(self.source == source_id, self.target == target_id)

    def add(
        self,
        tx: Transaction,
        source_id: int,
        target_id: int,
        reason: events.Reason | None = None,
        **columns: Any,
    ) -> None:
        columns |= {self.source.key: source_id, self.target.key: target_id}
        tx.run(self._insert, created_at=tx.now, **columns)
        tx.record(cast(events.Type, f"{self.name}.created"), source_id, target_id, reason)

    def drop(
        self, tx: Transaction, source_id: int, target_id: int, reason: events.Reason | None = None
    ) -> bool:
        """Returns whether it was there."""
        if dropped := bool(tx.run(self._delete, source=source_id, target=target_id)):
            tx.record(cast(events.Type, f"{self.name}.deleted"), source_id, target_id, reason)
        return dropped


# Only `edges` writes follows, as counters and mutual states move with them.
FOLLOW = Relation("follow", Follow, ("follower", "followee"), ("following", "followed_by"))
REQUEST = Relation("request", FollowRequest, FOLLOW.roles, ("requested", "requested_by"))
BLOCK = Relation("block", Block, ("blocker", "blocked"), ("blocking", "blocked_by"))
MUTE = Relation("mute", Mute, ("muter", "muted"), ("muting", "muted_by"))

UNCOUNTED = (REQUEST, BLOCK, MUTE)
ALL = (FOLLOW, *UNCOUNTED)
