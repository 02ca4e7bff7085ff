"""What following, blocking or muting the accounts on a personal list comes to."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from more_itertools import chunked

from follows.accounts import features, write_rate
from follows.accounts.callers import Actor
from follows.db.records import Card
from follows.errors import Problem, Unavailable
from follows.graph import batches, following, one_sided, ties
from follows.graph.relations import BLOCK, MUTE
from follows.graph.ties import Ties
from follows.store.transaction import telling_redis_once
from follows.transfer.personal import finding
from follows.transfer.personal.finding import Found

Kind = Literal["following", "blocks", "mutes"]
Settled = Literal["self", "already-following", "already-requested", "blocking", "muting"]
Finding = Literal[finding.Finding, Settled]

# The ties that leave nothing to do. Being blocked is none of them, as a block is never told.
_SETTLED_BY: dict[Kind, dict[str, Settled]] = {
    "following": {
        "following": "already-following",
        "requested": "already-requested",
        "blocking": "blocking",
    },
    "blocks": {"blocking": "blocking"},
    "mutes": {"muting": "muting"},
}


class Row(NamedTuple):
    line: int
    entry: str
    finding: Finding
    user: Card | None = None
    ties: Ties | None = None
    notify: bool = False

    @property
    def can_be_chosen(self) -> bool:
        return self.finding in ("match", "guess")


class Result(NamedTuple):
    row: Row
    # A finding, the outcome of the verb, the code of its refusal, "not-chosen" or "postponed".
    outcome: str
    refusal: str = ""


def preview(actor: Actor, kind: Kind, found: Sequence[Found]) -> list[Row]:
    features.require(MUTE.feature if kind == "mutes" else None, actor)
    users = finding.cards(row.user_id for row in found)
    standing: dict[int, Ties] = {}
    for some in chunked((user.id for user in users.values()), finding.AT_A_TIME):
        standing |= ties.with_each(actor.id, some)

    def row(line: int, entry: str, was_found: Finding, user_id: int | None, notify: bool) -> Row:
        user = users.get(user_id)
        if not (user and user.active):
            return Row(line, entry, was_found if user_id is None else "unavailable")
        between = standing[user.id]
        settled = (word for tie, word in _SETTLED_BY[kind].items() if getattr(between, tie))
        now: Finding = "self" if user.id == actor.id else next(settled, was_found)
        return Row(line, entry, now, user, between, notify)

    return [row(*one) for one in found]


@telling_redis_once()
def apply(actor: Actor, kind: Kind, rows: Sequence[Row], chosen: Collection[int]) -> list[Result]:
    """`chosen` are places in `rows`. Each is its own transaction, so a refusal stops no other."""
    if actor.limited:
        write_rate.count(actor.id, "import")
    results, tried, outage = [], set[int](), False
    for place, row in enumerate(rows):
        if not (row.user and row.can_be_chosen):
            results.append(Result(row, row.finding))
        elif place not in chosen:
            results.append(Result(row, "not-chosen"))
        elif row.user.id in tried:
            results.append(Result(row, "duplicate"))
        elif outage or len(tried) >= batches.LARGEST:
            results.append(Result(row, "postponed"))
        else:
            tried.add(row.user.id)
            try:
                results.append(Result(row, _act(actor, kind, row.user.id, row.notify)))
            except Problem as refusal:
                results.append(Result(row, refusal.code, refusal.message))
                # Each further row would wait for the database in turn.
                outage = isinstance(refusal, Unavailable)
    return results


def _act(actor: Actor, kind: Kind, other_id: int, notify: bool) -> str:
    if kind == "blocks":
        return "blocked" if one_sided.add(BLOCK, actor, other_id) else "blocking"
    if kind == "mutes":
        return "muted" if one_sided.add(MUTE, actor, other_id) else "muting"
    # A bell in the file is no reason to refuse the follow.
    rings = notify and features.allows("bells", actor)
    return following.follow(actor, other_id, rings or None)
