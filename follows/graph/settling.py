"""Brings users' follows in line with their status, a batch at a time.

A suspended user's follows are archived, a deleted user's are removed, and an active user's come
back where the other is active too. Each batch looks at the statuses as they are now, so a
suspension, its lifting and a crash can come in any order.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, func, select

from follows.db import planner
from follows.db.connection import Row
from follows.db.models import ArchivedFollow, Dismissal, Follow, Notice, User
from follows.db.parameters import IDS
from follows.db.records import Profile
from follows.graph import edges, relations
from follows.graph.edges import Edge
from follows.store import jobs, reads
from follows.store.list_queries import Query
from follows.store.transaction import Transaction

BATCH = 500


def _from_both_ends(one: Any, other: Any, *, other_active: bool = False) -> list[Query]:
    """Builds a query for each column, for a batch of the rows that have one of `ids` in it.

    A result has the row's id and its two users.
    """
    queries = []
    for own, far in ((one, other), (other, one)):
        query = select(one.class_.id, one, other).where(own.in_(IDS)).order_by(own).limit(BATCH)
        if other_active:
            query = query.where(
                planner.found(select(User.id).where(User.id == far, planner.is_active()))
            )
        queries.append(query)
    return queries


_LIVE = _from_both_ends(Follow.follower_id, Follow.followee_id)
_ARCHIVED = _from_both_ends(ArchivedFollow.follower_id, ArchivedFollow.followee_id)
_RESTORABLE = _from_both_ends(
    ArchivedFollow.follower_id, ArchivedFollow.followee_id, other_active=True
)
_UNCOUNTED = {one: _from_both_ends(one.source, one.target) for one in relations.UNCOUNTED}
_NOTICES = _from_both_ends(Notice.user_id, Notice.actor_id)
_LIVE_BY_ID = edges.LIVE.where(Follow.id.in_(IDS))
_ARCHIVED_BY_ID = edges.ARCHIVED.where(ArchivedFollow.id.in_(IDS))


def settle(tx: Transaction, user_ids: list[int]) -> int | None:
    """Does one batch. Returns how many rows that was, or None if these users are settled.

    It takes user locks, so the transaction must hold none yet.
    """
    users = reads.stored_profiles(user_ids, tx).values()
    active = [user.id for user in users if user.active]
    gone = [user.id for user in users if not user.active]
    deleted = [user.id for user in users if user.status == "deleted"]
    if rows := _find_and_lock(tx, _LIVE, gone):
        _remove_or_archive(tx, _as_they_are_now(tx, _LIVE_BY_ID, rows))
    elif rows := _find_and_lock(tx, _RESTORABLE, active):
        archived = _as_they_are_now(tx, _ARCHIVED_BY_ID, rows)
        edges.restore(tx, [edge for edge in archived if _statuses(tx, edge) == {"active"}])
    elif rows := _find_and_lock(tx, _ARCHIVED, deleted):
        edges.discard_archived(tx, _as_they_are_now(tx, _ARCHIVED_BY_ID, rows), "deletion")
    else:
        return _drop_the_rest(tx, deleted) if deleted else None
    return len(rows)


SETTLE = jobs.Kind("settle", lambda tx, user_id: settle(tx, [user_id]))


def start(tx: Transaction, user: Profile) -> jobs.Progress:
    """Starts the job after a change of status. Pass it to `finish` once that is committed."""
    total = 0 if user.active else user.followers_count + user.following_count
    counted: list[Any] = []
    if user.status != "suspended":
        counted += [ArchivedFollow.follower_id, ArchivedFollow.followee_id]
    if user.status == "deleted":
        counted += [end for one in relations.UNCOUNTED for end in (one.source, one.target)]
    total += sum(tx.scalar(select(func.count()).where(column == user.id)) for column in counted)
    return jobs.start(tx, SETTLE, user.id, total)


def finish(job: jobs.Progress | None) -> jobs.Progress | None:
    """Runs a small job to its end. A large one is returned, and left to the worker."""
    return jobs.finish_if_small(SETTLE, job)


def _first_found(tx: Transaction, queries: list[Query], user_ids: list[int]) -> Sequence[Row]:
    for query in queries if user_ids else ():
        if rows := tx.rows(query, ids=user_ids):
            return rows
    return ()


def _find_and_lock(tx: Transaction, queries: list[Query], user_ids: list[int]) -> Sequence[Row]:
    rows = _first_found(tx, queries, user_ids)
    tx.lock(*(user_id for row in rows for user_id in row[1:]))
    return rows


def _as_they_are_now(tx: Transaction, by_id: Query, rows: Sequence[Row]) -> list[Edge]:
    """The rows were found before their users were locked, and may have changed since."""
    return sorted(Edge(*row) for row in tx.rows(by_id, ids=[row[0] for row in rows]))


def _statuses(tx: Transaction, edge: Edge) -> set[str]:
    return {tx.users[user_id].status for user_id in edge.pair}


def _remove_or_archive(tx: Transaction, live: list[Edge]) -> None:
    # Both directions of a pair have the same statuses, so they fall in the same group.
    edges.remove(tx, [edge for edge in live if "deleted" in _statuses(tx, edge)], "deletion")
    suspended = ({"suspended"}, {"suspended", "active"})
    edges.archive(tx, [edge for edge in live if _statuses(tx, edge) in suspended])


def _drop_the_rest(tx: Transaction, user_ids: list[int]) -> int | None:
    """Deletes a batch of the other rows about deleted users. Only relations count as progress."""
    for relation, queries in _UNCOUNTED.items():
        if rows := _find_and_lock(tx, queries, user_ids):
            for _, source_id, target_id in rows:
                relation.drop(tx, source_id, target_id, "deletion")
            return len(rows)
    if rows := _first_found(tx, _NOTICES, user_ids):
        tx.run(delete(Notice).where(Notice.id.in_([row[0] for row in rows])))
        return 0
    ends = (Dismissal.user_id, Dismissal.suggested_id)
    for own, far in (ends, ends[::-1]):
        if far_ids := tx.column(select(far).where(own.in_(user_ids)).limit(BATCH)):
            tx.run(delete(Dismissal).where(own.in_(user_ids), far.in_(far_ids)))
            return 0
    return None
