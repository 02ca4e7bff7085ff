"""Loads a graph in short transactions, with the same locks, rules and events as any other write.

Each one records how far the import has come, so that the same command goes on from there.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from follows.db.connection import Connection, snapshot, sql, write
from follows.db.models import ONE_WAY, UnfinishedImport
from follows.db.records import Profile
from follows.graph import edges
from follows.graph.relations import REQUEST
from follows.store import reads
from follows.store.transaction import Transaction, transactional
from follows.transfer.progress import Progress
from follows.transfer.summary import remarking
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows, rules
from follows.transfer.writing.newcomers import Newcomer
from follows.transfer.writing.rules import Edge, Judged

BATCH = 1000


class Place(NamedTuple):
    fingerprint: str
    users_done: int = 0
    follows_done: int = 0


def place_of(fingerprint: str) -> Place:
    query = select(*(getattr(UnfinishedImport, name) for name in Place._fields))
    row = sql.first(query.where(UnfinishedImport.fingerprint == fingerprint))
    return Place(*row) if row else Place(fingerprint)


def load(work: Workspace, source: str, place: Place, progress: Progress, dry_run: bool) -> None:
    """A dry run makes the same remarks, and writes nothing."""
    ids = newcomers.known_ids(work)
    work.run("CREATE TABLE others AS FROM people ANTI JOIN matches USING (person) ORDER BY person")
    for batch in () if dry_run else work.batches(f"SELECT {newcomers.fields()} FROM others", BATCH):
        people = [Newcomer(*row) for row in batch]
        place = place._replace(users_done=max(place.users_done, people[-1].person + 1))
        for person, user_id in zip(people, _add_users(people, place), strict=True):
            ids[person.person] = user_id
        progress("Writing users", place.users_done, len(ids))

    total = work.scalar("SELECT count(*) FROM edges")
    private = bytes(row[0] for some in work.batches("SELECT private FROM people") for row in some)
    query = f"SELECT follower, followee, time, line FROM edges WHERE rowid >= {place.follows_done}"
    with remarking(work) as remarks:
        for batch in work.batches(query, BATCH):
            some = [
                Edge((ids[a], ids[b]), time, line, bool(private[b])) for a, b, time, line in batch
            ]
            place = place._replace(follows_done=place.follows_done + len(some))
            judged = _rehearse(some) if dry_run else _add_follows(some, place)
            remarks((source, *remark) for remark in judged.remarks)
            progress(f"{'Checking' if dry_run else 'Writing'} follows", place.follows_done, total)
    if not dry_run:
        write(lambda connection: _forget(connection, place))


def _rehearse(batch: Sequence[Edge]) -> Judged:
    user_ids = sorted({user_id for edge in batch for user_id in edge.pair})
    unwritten = {user_id: Profile(user_id, status="active") for user_id in user_ids}
    with snapshot() as reader:
        rows.insist_on_indexes(reader)
        return rules.judge(reader, batch, unwritten | reads.stored_profiles(user_ids, reader))


@transactional
def _add_users(tx: Transaction, people: list[Newcomer], place: Place) -> list[int]:
    rows.insist_on_indexes(tx)
    newcomers.refuse_if_taken_meanwhile(tx, people)
    ids, terms = newcomers.add(tx, people)
    rows.insert(tx, "search_terms", rows.TERM_COLUMNS, terms)
    tx.lock(*ids)
    for user_id in ids:
        tx.record("user.created", user_id, reason="import")
    _record(tx, place)
    return ids


@transactional
def _add_follows(tx: Transaction, batch: list[Edge], place: Place) -> Judged:
    rows.insist_on_indexes(tx)
    tx.lock(*(user_id for edge in batch for user_id in edge.pair))
    judged = rules.judge(tx, batch, tx.users)
    follows = [(*pair, time, ONE_WAY) for pair, time in judged.follows.items()]
    rows.insert_numbers(tx, "follows", rows.FOLLOW_COLUMNS, follows)
    edges.count_in(tx, [edges.Edge(0, *row) for row in follows], judged.mutual, "import")
    requests = [(*pair, time or tx.now) for pair, time in judged.requests.items()]
    rows.insert_numbers(tx, "follow_requests", rows.FOLLOW_COLUMNS[:3], requests)
    for pair in judged.requests:
        tx.record(REQUEST.created, *pair, "import")
    _record(tx, place)
    return judged


def _record(connection: Connection, place: Place) -> None:
    _forget(connection, place)
    connection.run(insert(UnfinishedImport), **place._asdict())


def _forget(connection: Connection, place: Place) -> None:
    connection.run(
        delete(UnfinishedImport).where(UnfinishedImport.fingerprint == place.fingerprint)
    )
