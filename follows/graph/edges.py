"""Changes rows of `follows`, and with them counters and mutual states.

Callers hold the locks of both users of every edge, and have checked the rules. Only an import into
a site with no follows works them out by itself.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import aliased

from follows.cache import changes
from follows.db.events import Reason
from follows.db.models import MUTUAL, ONE_WAY, ArchivedFollow, Follow
from follows.db.parameters import IDS, number
from follows.graph import bells
from follows.store.transaction import Transaction

Pair = tuple[int, int]


class Edge(NamedTuple):
    id: int
    follower_id: int
    followee_id: int
    created_at: int
    state: int = ONE_WAY

    @property
    def pair(self) -> Pair:
        return self.follower_id, self.followee_id


LIVE = select(*(getattr(Follow, name) for name in Edge._fields))
_IS_PAIR = (Follow.follower_id == number("follower")) & (Follow.followee_id == number("followee"))
_FIND = LIVE.where(_IS_PAIR)
_INSERT = insert(Follow)
_DELETE = delete(Follow).where(Follow.id.in_(IDS))
_SET_STATE = update(Follow).where(_IS_PAIR).values(state=number("new_state"))
_Reverse = aliased(Follow, name="reverse_follow")
_FOLLOWED_BACK = (
    select(Follow.follower_id, Follow.followee_id)
    .join(
        _Reverse,
        (_Reverse.follower_id == Follow.followee_id) & (_Reverse.followee_id == Follow.follower_id),
    )
    .where(Follow.id.in_(IDS))
)

ARCHIVED = select(*(getattr(ArchivedFollow, name) for name in Edge._fields[:4]))
_FIND_ARCHIVED = ARCHIVED.where(
    ArchivedFollow.follower_id == number("follower"),
    ArchivedFollow.followee_id == number("followee"),
)
_ARCHIVE = insert(ArchivedFollow)
_DELETE_ARCHIVED = delete(ArchivedFollow).where(ArchivedFollow.id.in_(IDS))


def create(
    tx: Transaction, follower_id: int, followee_id: int, mutual: bool, reason: Reason
) -> int:
    """Returns the follow's id."""
    follow_id = tx.insert(
        _INSERT,
        follower_id=follower_id,
        followee_id=followee_id,
        created_at=tx.now,
        state=MUTUAL if mutual else ONE_WAY,
    )
    _count_and_log(tx, follower_id, followee_id, 1, reason)
    tx.list_edits[follower_id].append(
        changes.added("following", followee_id, follow_id, tx.now, mutual)
    )
    tx.list_edits[followee_id].append(
        changes.added("followers", follower_id, follow_id, tx.now, mutual)
    )
    if mutual:
        _set_mutual(tx, [(followee_id, follower_id)], True)
        _count_mutuals(tx, [(follower_id, followee_id)], 1)
    return follow_id


def end(tx: Transaction, follower_id: int, followee_id: int, reason: Reason) -> bool:
    """Ends a follow, live or archived. Returns whether there was one."""
    if live := find(tx, follower_id, followee_id):
        remove(tx, live, reason)
        return True
    archived = find_archived(tx, follower_id, followee_id)
    discard_archived(tx, archived, reason)
    return bool(archived)


def remove(tx: Transaction, edges: Sequence[Edge], reason: Reason) -> None:
    if not edges:
        return
    ids = [edge.id for edge in edges]
    tx.run(_DELETE, ids=ids)
    if reason != "suspension":
        bells.end_with(tx, ids)
    for _, follower_id, followee_id, _, _ in edges:
        _count_and_log(tx, follower_id, followee_id, -1, reason)
        tx.list_edits[follower_id].append(changes.removed("following", followee_id))
        tx.list_edits[followee_id].append(changes.removed("followers", follower_id))
    mutual = {edge.pair for edge in edges if edge.state == MUTUAL}
    _set_mutual(tx, sorted({(b, a) for a, b in mutual} - mutual), False)
    _count_mutuals(tx, mutual, -1)
    if len(edges) > 1:
        _drop_users_from_cache(tx, edges)


def archive(tx: Transaction, edges: Sequence[Edge]) -> None:
    remove(tx, edges, "suspension")
    tx.run_many(_ARCHIVE, [dict(zip(Edge._fields[:4], edge, strict=False)) for edge in edges])


def restore(tx: Transaction, archived: Sequence[Edge]) -> None:
    """Each follow gets its old id back, and so its old place in both lists."""
    if not archived:
        return
    ids = [edge.id for edge in archived]
    tx.run(_DELETE_ARCHIVED, ids=ids)
    tx.run_many(_INSERT, [edge._asdict() for edge in archived])
    count_in(tx, archived, {(a, b) for a, b in tx.rows(_FOLLOWED_BACK, ids=ids)}, "restoration")
    bells.announce(tx, ids)


def count_in(tx: Transaction, added: Sequence[Edge], mutual: set[Pair], reason: Reason) -> None:
    """Counts rows that were just inserted as one-way. `mutual` are the ones followed back."""
    for edge in added:
        _count_and_log(tx, *edge.pair, 1, reason)
    _set_mutual(tx, sorted(mutual | {(b, a) for a, b in mutual}), True)
    _count_mutuals(tx, mutual, 1)
    _drop_users_from_cache(tx, added)


def find(tx: Transaction, follower_id: int, followee_id: int) -> list[Edge]:
    return [Edge(*row) for row in tx.rows(_FIND, follower=follower_id, followee=followee_id)]


def find_archived(tx: Transaction, follower_id: int, followee_id: int) -> list[Edge]:
    return [
        Edge(*row) for row in tx.rows(_FIND_ARCHIVED, follower=follower_id, followee=followee_id)
    ]


def discard_archived(tx: Transaction, archived: Sequence[Edge], reason: Reason) -> None:
    if ids := [edge.id for edge in archived]:
        tx.run(_DELETE_ARCHIVED, ids=ids)
        bells.end_with(tx, ids)
    for edge in archived:
        tx.record("archived_follow.deleted", *edge.pair, reason)


def _count_and_log(
    tx: Transaction, follower_id: int, followee_id: int, change: int, reason: Reason
) -> None:
    tx.users[follower_id].following_count += change
    tx.users[followee_id].followers_count += change
    tx.record(
        "follow.created" if change > 0 else "follow.deleted", follower_id, followee_id, reason
    )


def _set_mutual(tx: Transaction, pairs: Sequence[Pair], mutual: bool) -> None:
    state = MUTUAL if mutual else ONE_WAY
    tx.run_many(_SET_STATE, [{"follower": a, "followee": b, "new_state": state} for a, b in pairs])
    for follower_id, followee_id in pairs:
        tx.list_edits[follower_id].append(changes.mutual_changed("following", followee_id, mutual))
        tx.list_edits[followee_id].append(changes.mutual_changed("followers", follower_id, mutual))


def _count_mutuals(tx: Transaction, pairs: Iterable[Pair], change: int) -> None:
    """Two people count once, whether one direction is given or both."""
    for couple in {frozenset(pair) for pair in pairs}:
        for user_id in couple:
            tx.users[user_id].mutuals_count += change
            tx.list_edits[user_id].append(changes.forgotten("mutuals"))


def _drop_users_from_cache(tx: Transaction, edges: Sequence[Edge]) -> None:
    tx.drop_from_cache.update(user_id for edge in edges for user_id in edge.pair)
