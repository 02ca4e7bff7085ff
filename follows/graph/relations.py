"""Each relation between two users, described once.

Ties, events, private lists, downloads and the deletion of an account all work from these.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import Select, delete, insert, select

from follows.db import events
from follows.db.models import Block, Follow, FollowRequest, Mute
from follows.errors import Invalid, NotFound, Problem
from follows.i18n import _
from follows.settings import Feature
from follows.store.transaction import Transaction


@dataclass(eq=False)
class Relation:
    """A table whose rows lead from one user, the source, to another, the target."""

    # Its events are NAME.created and NAME.deleted.
    name: str
    model: Any
    # What the source and the target are called. With `_id`, these are columns and events' fields.
    roles: tuple[str, str]
    # The fields of `Ties` that it sets for the source and for the target.
    ties: tuple[str, str]

    def __post_init__(self) -> None:
        self.source, self.target = (getattr(self.model, f"{role}_id") for role in self.roles)
        self.created = cast(events.Type, f"{self.name}.created")
        self.deleted = cast(events.Type, f"{self.name}.deleted")

    def row(self, source_id: Any, target_id: Any) -> Select[int]:
        """Builds a query for the id of the row between two users."""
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
        tx.run(insert(self.model), **{"created_at": tx.now} | columns)
        tx.record(self.created, source_id, target_id, reason)

    def drop(
        self, tx: Transaction, source_id: int, target_id: int, reason: events.Reason | None = None
    ) -> bool:
        """Returns whether it was there."""
        row = delete(self.model).where(self.source == source_id, self.target == target_id)
        if dropped := bool(tx.run(row)):
            tx.record(self.deleted, source_id, target_id, reason)
        return dropped


@dataclass(eq=False)
class OneSided(Relation):
    """A relation that one user adds and removes alone, and of which the other is not told.

    Each gets verbs in `one_sided`, routes, a tab in Settings and a download. What the pages say of
    it is in `web/pages/relation_words.py`.
    """

    refusal_of_self: Callable[[], Problem]
    refusal_of_missing: Callable[[], Problem]
    # Adding it ends the follows and requests between the two users, in both directions.
    ends_follows: bool = False
    # The name by which a host turns it off, if it may.
    feature: Feature | None = None

    @property
    def plural(self) -> str:
        """Names its list, in paths and in downloads."""
        return f"{self.name}s"

    @property
    def time_field(self) -> str:
        return f"{self.roles[1]}_at"


# Only `edges` writes follows, because counters and mutual states change with them.
FOLLOW = Relation("follow", Follow, ("follower", "followee"), ("following", "followed_by"))
REQUEST = Relation("request", FollowRequest, FOLLOW.roles, ("requested", "requested_by"))
BLOCK = OneSided(
    "block",
    Block,
    roles=("blocker", "blocked"),
    ties=("blocking", "blocked_by"),
    refusal_of_self=lambda: Invalid("user_id", "self-block", _("Cannot block yourself.")),
    refusal_of_missing=lambda: NotFound("not-blocking", _("There is no such block.")),
    ends_follows=True,
)
# Someone who is muted gives no notice and is not suggested. Follows stay.
MUTE = OneSided(
    "mute",
    Mute,
    roles=("muter", "muted"),
    ties=("muting", "muted_by"),
    refusal_of_self=lambda: Invalid("user_id", "self-mute", _("Cannot mute yourself.")),
    refusal_of_missing=lambda: NotFound("not-muting", _("There is no such mute.")),
    feature="mutes",
)

ONE_SIDED = (BLOCK, MUTE)
# Unlike follows, these are in none of a user's counters.
UNCOUNTED = (REQUEST, *ONE_SIDED)
ALL = (FOLLOW, *UNCOUNTED)
