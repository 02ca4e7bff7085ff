"""Loads a graph in short transactions, under the same locks as any other write.

Each one records how far the import has come, so that the same command goes on from there.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from follows import clock
from follows.db import events
from follows.db.compiler import number
from follows.db.connection import Connection, snapshot, sql, write
from follows.db.models import MUTUAL, ONE_WAY, Follow, UnfinishedImport
from follows.db.records import SIDES
from follows.transfer.progress import Progress
from follows.transfer.summary import remarking
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows, rules
from follows.transfer.writing.newcomers import NOBODY, Newcomer
from follows.transfer.writing.rules import Edge, Verdict

BATCH = 2000

_FOLLOWERS, _FOLLOWING, _MUTUALS = range(len(SIDES))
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
        given = write(partial(_add_users, people=people, place=place))
        for person, user_id in zip(people, given, strict=True):
            ids[person.person] = user_id
        progress("Writing users", place.users_done, len(ids))

    total = work.scalar("SELECT count(*) FROM edges")
    with remarking(work) as remarks:
        for edges in _edges(work, ids, place):
            place = place._replace(follows_done=place.follows_done + len(edges))
            verdict = write(partial(_add_follows, edges=edges, place=place))
            remarks.add_all((source, *remark) for remark in verdict.remarks)
            progress("Writing follows", place.follows_done, total)
    write(lambda connection: _forget(connection, place))


def rehearse(work: Workspace, source: str, place: Place, progress: Progress) -> None:
    """Makes the remarks that `load` would make, and writes nothing."""
    ids = newcomers.known_ids(work)
    for person, user_id in enumerate(ids):
        if user_id == NOBODY:
            # Any id that no user has will do.
            ids[person] = -2 - person
    done, total = place.follows_done, work.scalar("SELECT count(*) FROM edges")
    with remarking(work) as remarks:
        for edges in _edges(work, ids, place):
            with snapshot() as reader:
                rows.insist_on_indexes(reader)
                verdict = rules.judge(reader, edges, locking=False)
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


def _add_users(connection: Connection, people: list[Newcomer], place: Place) -> list[int]:
    rows.insist_on_indexes(connection)
    newcomers.refuse_if_taken_meanwhile(connection, people)
    ids, terms = newcomers.add(connection, people)
    rows.insert(connection, "search_terms", rows.TERM_COLUMNS, terms)
    _record(connection, place)
    return ids


def _add_follows(connection: Connection, edges: list[Edge], place: Place) -> Verdict:
    rows.insist_on_indexes(connection)
    verdict = rules.judge(connection, edges, locking=True)
    new = {edge.pair for edge in verdict.follows}
    follows, returned = [], []
    gains: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
    for edge in verdict.follows:
        one, other = edge.pair
        was_returned = (other, one) in verdict.existing
        mutual = was_returned or (other, one) in new
        follows.append((one, other, edge.time, MUTUAL if mutual else ONE_WAY))
        gains[other][_FOLLOWERS] += 1
        gains[one][_FOLLOWING] += 1
        gains[one][_MUTUALS] += mutual
        if was_returned:
            gains[other][_MUTUALS] += 1
            returned.append({"follower": other, "followee": one})
    requests = [(*edge.pair, edge.time or clock.now()) for edge in verdict.requests]
    rows.insert_numbers(connection, "follows", rows.FOLLOW_COLUMNS, follows)
    rows.insert_numbers(connection, "follow_requests", rows.FOLLOW_COLUMNS[:3], requests)
    connection.run_many(_MAKE_MUTUAL, returned)
    _move_counters(connection, gains)
    _record(connection, place, changed=bool(follows or requests))
    return verdict


def _move_counters(connection: Connection, gains: dict[int, list[int]]) -> None:
    """Most users gain the same as many others, so a few statements serve them all."""
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for user_id, gain in gains.items():
        alike[tuple(gain)].append(user_id)
    for amounts, user_ids in alike.items():
        moves = [f"{s}_count = {s}_count + {n}" for s, n in zip(SIDES, amounts, strict=True) if n]
        statement = (
            f"UPDATE users SET {', '.join(moves)}, version = version + 1 WHERE id IN {{ids}}"
        )
        rows.for_ids(connection, statement, user_ids)


def _record(connection: Connection, place: Place, changed: bool = True) -> None:
    _forget(connection, place)
    connection.run(insert(UnfinishedImport), **place._asdict())
    if changed:
        events.append_reset(connection)


def _forget(connection: Connection, place: Place) -> None:
    connection.run(
        delete(UnfinishedImport).where(UnfinishedImport.fingerprint == place.fingerprint)
    )
