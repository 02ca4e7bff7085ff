"""Loads a graph in short transactions, under the same locks as any other write.

Each one records how far the import has come, so that the same command goes on from there.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from follows.db import events
from follows.db.compiler import number
from follows.db.connection import Connection, snapshot, sql, write
from follows.db.models import MUTUAL, ONE_WAY, Follow, UnfinishedImport
from follows.db.records import Profile
from follows.store import reads
from follows.store.transaction import Transaction, transactional
from follows.transfer.progress import Progress
from follows.transfer.summary import remarking
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows, rules
from follows.transfer.writing.newcomers import MOST_PARAMETERS, NOBODY, Newcomer
from follows.transfer.writing.rules import Edge, Verdict

BATCH = 1000

_MAKE_MUTUAL = (
    update(Follow)
    .where(Follow.follower_id == number("follower"), Follow.followee_id == number("followee"))
    .values(state=MUTUAL)
)


class Place(NamedTuple):
    fingerprint: str
    users_done: int = 0
    follows_done: int = 0


def place_of(fingerprint: str) -> Place:
    query = select(*(getattr(UnfinishedImport, name) for name in Place._fields))
    row = sql.first(query.where(UnfinishedImport.fingerprint == fingerprint))
    return Place(*row) if row else Place(fingerprint)


def load(work: Workspace, source: str, place: Place, progress: Progress) -> None:
    ids = newcomers.known_ids(work)
    work.run(
        "CREATE TABLE unmatched AS FROM people ANTI JOIN matches USING (person) ORDER BY person"
    )
    for batch in work.batches(f"SELECT {newcomers.fields()} FROM unmatched", BATCH):
        people = [Newcomer(*row) for row in batch]
        place = place._replace(users_done=max(place.users_done, people[-1].person + 1))
        for person, user_id in zip(people, _add_users(people, place), strict=True):
            ids[person.person] = user_id
        progress("Writing users", place.users_done, len(ids))

    total = work.scalar("SELECT count(*) FROM edges")
    with remarking(work) as remarks:
        for edges in _edges(work, ids, place):
            place = place._replace(follows_done=place.follows_done + len(edges))
            remarks.add_all((source, *remark) for remark in _add_follows(edges, place).remarks)
            progress("Writing follows", place.follows_done, total)
    write(lambda connection: _forget(connection, place))


def rehearse(work: Workspace, source: str, place: Place, progress: Progress) -> None:
    """Makes the remarks that `load` would make, and writes nothing."""
    ids = newcomers.known_ids(work)
    for person, user_id in enumerate(ids):
        if user_id == NOBODY:
            ids[person] = -2 - person
    done, total = place.follows_done, work.scalar("SELECT count(*) FROM edges")
    with remarking(work) as remarks:
        for edges in _edges(work, ids, place):
            named = _named_in(edges)
            users = {i: Profile(i, status="active") for i in named if i < 0}
            with snapshot() as reader:
                for some in _in_parts([i for i in named if i >= 0]):
                    users |= reads.stored_profiles(some, reader)
                verdict = rules.judge(reader, edges, users)
            remarks.add_all((source, *remark) for remark in verdict.remarks)
            done += len(edges)
            progress("Checking follows", done, total)


def _edges(work: Workspace, ids: Sequence[int], place: Place) -> Iterator[list[Edge]]:
    private = bytearray(len(ids))
    for batch in work.batches("SELECT person FROM people WHERE private"):
        for (person,) in batch:
            private[person] = True
    query = f"SELECT follower, followee, time, line FROM edges WHERE rowid >= {place.follows_done}"
    for batch in work.batches(query, BATCH):
        yield [Edge(ids[a], ids[b], time, line, bool(private[b])) for a, b, time, line in batch]


@transactional
def _add_users(tx: Transaction, people: list[Newcomer], place: Place) -> list[int]:
    newcomers.refuse_if_taken_meanwhile(tx, people)
    ids, terms = newcomers.add(tx, people)
    newcomers.add_terms(tx, terms)
    _record(tx, place)
    return ids


@transactional
def _add_follows(tx: Transaction, edges: list[Edge], place: Place) -> Verdict:
    for some in _in_parts(_named_in(edges)):
        tx.lock(*some)
    verdict = rules.judge(tx, edges, tx.users)
    new = {edge.pair for edge in verdict.follows}
    follows, changed = [], set()
    for edge in verdict.follows:
        follower, followee = (tx.users[user_id] for user_id in edge.pair)
        was_returned = edge.reverse in verdict.existing
        mutual = was_returned or edge.reverse in new
        follows.append((*edge.pair, edge.time, MUTUAL if mutual else ONE_WAY))
        follower.following_count += 1
        followee.followers_count += 1
        follower.mutuals_count += mutual
        followee.mutuals_count += was_returned
        changed.update(edge.pair)
    rows.insert_numbers(tx, "follows", rows.FOLLOW_COLUMNS, follows)
    returned = [edge.reverse for edge in verdict.follows if edge.reverse in verdict.existing]
    tx.run_many(_MAKE_MUTUAL, [{"follower": one, "followee": other} for one, other in returned])
    requests = [(*edge.pair, edge.time or tx.now) for edge in verdict.requests]
    rows.insert_numbers(tx, "follow_requests", rows.FOLLOW_COLUMNS[:3], requests)
    tx.changed_in_bulk(changed)
    _record(tx, place, changed=bool(follows or requests))
    return verdict


def _record(connection: Connection, place: Place, changed: bool = True) -> None:
    _forget(connection, place)
    connection.run(insert(UnfinishedImport), **place._asdict())
    if changed:
        events.append_reset(connection)


def _forget(connection: Connection, place: Place) -> None:
    connection.run(
        delete(UnfinishedImport).where(UnfinishedImport.fingerprint == place.fingerprint)
    )


def _named_in(edges: list[Edge]) -> list[int]:
    """In id order, which is the order of locks."""
    return sorted({user_id for edge in edges for user_id in edge.pair})


def _in_parts(user_ids: list[int]) -> Iterator[list[int]]:
    for start in range(0, len(user_ids), MOST_PARAMETERS):
        yield user_ids[start : start + MOST_PARAMETERS]
