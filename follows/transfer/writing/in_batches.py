"""Loads a graph in short transactions, with the same locks, rules and events as any other write.

Each one records how far the import has come, so that the same command goes on from there.
"""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from follows.db.connection import Connection, snapshot, sql, write
from follows.db.models import ONE_WAY, UnfinishedImport
from follows.db.records import Profile
from follows.graph import edges, one_sided
from follows.graph.relations import FOLLOW, REQUEST, OneSided, Relation
from follows.store import reads
from follows.store.transaction import Transaction, transactional
from follows.transfer.exporting import RELATIONS
from follows.transfer.options import Rows
from follows.transfer.progress import Progress
from follows.transfer.summary import remarking
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows, rules
from follows.transfer.writing.newcomers import Newcomer
from follows.transfer.writing.rules import Edge, Judged

BATCH = 1000

_PRIVATE_IN_THE_SOURCE = "SELECT user_id FROM people JOIN matches USING (person) WHERE private"
# Those who have no id yet get a negative one of their own.
_PLANNED = """
    CREATE TABLE planned AS
    SELECT coalesce(user_id, -1 - person) AS known, private, status, kind, restricted
    FROM people LEFT JOIN matches USING (person) ORDER BY person
"""
_AS_PLANNED = "FROM planned WHERE known IN (SELECT unnest($ids))"
_EDGES = "SELECT follower, followee, time, line FROM edges WHERE rowid >= $done"


class Checkpoint(NamedTuple):
    """How far the import with this fingerprint has come."""

    fingerprint: str
    users_done: int = 0
    follows_done: int = 0


def checkpoint_of(fingerprint: str) -> Checkpoint:
    query = select(*(getattr(UnfinishedImport, name) for name in Checkpoint._fields))
    row = sql.first(query.where(UnfinishedImport.fingerprint == fingerprint))
    return Checkpoint(*row) if row else Checkpoint(fingerprint)


def load(
    work: Workspace, source: str, kind: Rows, reached: Checkpoint, progress: Progress, dry_run: bool
) -> None:
    """A dry run makes the same remarks, and writes nothing."""
    work.run(_PLANNED)
    ids, private, sanctioned = (
        array("q", (row[0] for some in work.batches(f"SELECT {what} FROM planned") for row in some))
        for what in ("known", "private", "restricted OR status = 'suspended'")
    )
    work.run("CREATE TABLE others AS FROM people ANTI JOIN matches USING (person) ORDER BY person")
    for batch in () if dry_run else work.batches(f"SELECT {newcomers.fields()} FROM others", BATCH):
        people = [Newcomer(*row) for row in batch]
        reached = reached._replace(users_done=max(reached.users_done, people[-1].person + 1))
        for person, user_id in zip(people, _add_users(people, reached), strict=True):
            ids[person.person] = user_id
        progress("Writing users", reached.users_done, len(ids))
    for batch in () if dry_run else work.batches(_PRIVATE_IN_THE_SOURCE, BATCH):
        _make_private([user_id for (user_id,) in batch])

    total, relation = work.scalar("SELECT count(*) FROM edges"), RELATIONS[kind]
    # A block takes several statements, where a follow takes a share of one.
    size = min(BATCH, 100) if isinstance(relation, OneSided) else BATCH
    with remarking(work) as remarks:
        for batch in work.batches(_EDGES, size, done=reached.follows_done):
            some = [
                Edge((ids[a], ids[b]), time, line, bool(private[b]), bool(sanctioned[a]))
                for a, b, time, line in batch
            ]
            reached = reached._replace(follows_done=reached.follows_done + len(some))
            judged = (
                _rehearse(work, relation, some) if dry_run else _add_rows(relation, some, reached)
            )
            remarks((source, *remark) for remark in judged.remarks)
            progress(f"{'Checking' if dry_run else 'Writing'} {kind}", reached.follows_done, total)
    if not dry_run:
        write(lambda connection: _forget(connection, reached))


def _rehearse(work: Workspace, relation: Relation, batch: Sequence[Edge]) -> Judged:
    user_ids = sorted({user_id for edge in batch for user_id in edge.pair})
    users = {}
    with snapshot() as reader:
        rows.insist_on_indexes(reader)
        stored = reads.stored_profiles(user_ids, reader)
        for user_id, private, status, kind, restricted in work.rows(_AS_PLANNED, ids=user_ids):
            planned = Profile(user_id, status=status, kind=kind, restricted=restricted)
            users[user_id] = user = stored.get(user_id, planned)
            user.private = user.private or private
        return rules.judge(reader, relation, batch, users)


@transactional
def _make_private(tx: Transaction, user_ids: list[int]) -> None:
    """Otherwise the followers whom they accepted in private would arrive in public."""
    tx.lock(*user_ids)
    for user in tx.users.values():
        if user.is_person and user.status != "deleted" and not user.private:
            tx.edit(user, private=True)


@transactional
def _add_users(tx: Transaction, people: list[Newcomer], reached: Checkpoint) -> list[int]:
    rows.insist_on_indexes(tx)
    newcomers.refuse_if_taken_meanwhile(tx, people)
    ids, terms = newcomers.add(tx, people)
    rows.insert(tx, "search_terms", rows.TERM_COLUMNS, terms)
    tx.lock(*ids)
    for user_id in ids:
        tx.record("user.created", user_id, reason="import")
    _record(tx, reached)
    return ids


@transactional
def _add_rows(
    tx: Transaction, relation: Relation, batch: list[Edge], reached: Checkpoint
) -> Judged:
    rows.insist_on_indexes(tx)
    tx.lock(*(user_id for edge in batch for user_id in edge.pair))
    judged = rules.judge(tx, relation, batch, tx.users)
    follows = [(*pair, time, ONE_WAY) for pair, time in judged.made[FOLLOW].items()]
    rows.insert_follows(tx, "follows", follows)
    edges.count_in(tx, [edges.Edge(0, *row) for row in follows], judged.mutual, "import")
    for pair, time in judged.made[REQUEST].items():
        REQUEST.add(tx, *pair, "import", created_at=time or tx.now)
    if isinstance(relation, OneSided):
        for pair, time in judged.made[relation].items():
            one_sided.store(tx, relation, *pair, "import", created_at=time or tx.now)
    _record(tx, reached)
    return judged


def _record(connection: Connection, reached: Checkpoint) -> None:
    _forget(connection, reached)
    connection.run(insert(UnfinishedImport), **reached._asdict())


def _forget(connection: Connection, reached: Checkpoint) -> None:
    connection.run(
        delete(UnfinishedImport).where(UnfinishedImport.fingerprint == reached.fingerprint)
    )
