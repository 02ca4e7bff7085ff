"""Loads a graph of new users in one transaction, and builds the indexes afterwards.

That is several times quicker than batches, but shuts other writers out until it is done. Counters
and mutual states come ready from `ordering`, as going through `graph.edges` would undo the gain.
"""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from sqlalchemy import select

from follows.db import events
from follows.db.connection import Connection, current_database, sql
from follows.db.faults import Collision, database_busy
from follows.db.models import MUTUAL, ONE_WAY, Follow, User
from follows.transfer.progress import Progress
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows
from follows.transfer.writing.newcomers import Newcomer
from follows.worker import lease

_FOLLOWS = f"SELECT follower, followee, time, if(mutual, {MUTUAL}, {ONE_WAY}) FROM edges"

_TABLES = "('users', 'search_terms', 'follows')"
# Each gives pairs of statements: one that drops something, and one that makes it again.
_SET_ASIDE = {
    "sqlite": f"""
        SELECT 'DROP INDEX "' || name || '"', sql FROM sqlite_master
        WHERE type = 'index' AND tbl_name IN {_TABLES} AND sql IS NOT NULL
    """,
    "postgresql": f"""
        SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index
        WHERE indrelid::regclass::text IN {_TABLES}
          AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)
        UNION ALL
        SELECT alteration || ' DROP CONSTRAINT ' || quote_ident(conname),
               alteration || ' ADD CONSTRAINT ' || quote_ident(conname) || ' '
                          || pg_get_constraintdef(oid)
        FROM pg_constraint, concat('ALTER TABLE ', conrelid::regclass) AS alteration
        WHERE contype = 'f' AND conrelid::regclass::text IN {_TABLES}
    """,
}
# The cache is for the indexes of handles and external ids, which are filled in no order.
_BEFORE_ON_SQLITE = ("foreign_keys = OFF", "cache_size = -80000", "threads = 1")
# SQLite sorts in runs as large as its cache, and is twice as quick if they fit the processor's.
_SMALL_CACHE = "PRAGMA cache_size = -2000"
_ANALYZE = {"mysql": "ANALYZE TABLE", "postgresql": "ANALYZE"}


def disturbs_nobody() -> bool:
    """The site has no follows, and either has no users or is not being served."""
    # Galera limits the size of a transaction.
    if sql.first(select(Follow.id).limit(1)) or current_database().is_galera:
        return False
    return not (sql.first(select(User.id).limit(1)) and lease.current().live)


def write(work: Workspace, progress: Progress) -> None:
    """Uses up the workspace's `people`, `counts` and `edges`."""
    database = current_database()
    with work.in_little_memory(), closing(Connection(database)) as connection:
        try:
            for setting in _BEFORE_ON_SQLITE if connection.dialect == "sqlite" else ():
                connection.execute(f"PRAGMA {setting}")
            with database.writer_turn(), connection.transaction(long=True):
                with _indexes_last(connection, progress):
                    _add_follows(work, connection, _add_users(work, connection, progress), progress)
                events.append_reset(connection)
            if analyze := _ANALYZE.get(connection.dialect):
                connection.execute(f"{analyze} users, search_terms, follows")
        except Collision:
            raise database_busy() from None
        finally:
            # Its settings must not go back into the pool.
            connection.discard()


def _add_users(work: Workspace, connection: Connection, progress: Progress) -> Sequence[int]:
    """Returns each person's id."""
    ids, total = array("q"), work.scalar("SELECT count(*) FROM people")
    rows.insist_on_indexes(connection)
    counted = "counts.* FROM people POSITIONAL JOIN (SELECT * EXCLUDE person FROM counts) AS counts"
    with work.filling("terms", term="TEXT", user_id="BIGINT") as spool:
        for batch in work.batches(f"SELECT {newcomers.fields()}, {counted}"):
            people = list(map(Newcomer._make, batch))
            given, terms = newcomers.add(connection, people)
            spool(terms)
            ids.extend(given)
            progress("Writing users", len(ids), total)
        if connection.dialect == "sqlite":
            connection.execute(_SMALL_CACHE)
    rows.insist_on_indexes(connection, False)
    # In the order of their key, which cannot be built afterwards.
    with _filling(connection, "search_terms", rows.TERM_COLUMNS) as table:
        for batch in work.batches("FROM terms ORDER BY term, user_id"):
            rows.insert(connection, table, rows.TERM_COLUMNS, batch)
    work.run("DROP TABLE terms; DROP TABLE counts; DROP VIEW people; DROP TABLE ordered")
    return ids


def _add_follows(
    work: Workspace, connection: Connection, ids: Sequence[int], progress: Progress
) -> None:
    done, total = 0, work.scalar("SELECT count(*) FROM edges")
    with _filling(connection, "follows", rows.FOLLOW_COLUMNS) as table:
        for batch in work.batches(_FOLLOWS):
            follows = [(ids[one], ids[other], time, state) for one, other, time, state in batch]
            rows.insert_follows(connection, table, follows)
            done += len(batch)
            progress("Writing follows", done, total)
    # SQLite needs the scratch space next, to sort its indexes.
    work.run("DROP TABLE edges")


@contextmanager
def _indexes_last(connection: Connection, progress: Progress) -> Iterator[None]:
    # On MySQL, dropping an index would commit. See `_filling`.
    query = _SET_ASIDE.get(connection.dialect)
    set_aside = connection.execute(query) if query else []
    for drop, _ in set_aside:
        connection.execute(drop)
    yield
    for done, (_, make) in enumerate(set_aside):
        progress("Building indexes", done, len(set_aside))
        connection.execute(make)
    progress("Building indexes", len(set_aside), len(set_aside))


@contextmanager
def _filling(connection: Connection, table: str, columns: Sequence[str]) -> Iterator[str]:
    """Gives the table to write to.

    MariaDB sorts what one statement puts into an empty table, if two checks are off, and builds
    the indexes from that. So there the rows are first gathered in a temporary table.
    """
    if connection.dialect != "mysql":
        yield table
        return
    listed = ", ".join(columns)
    connection.execute(
        "CREATE TEMPORARY TABLE incoming (place BIGINT AUTO_INCREMENT PRIMARY KEY)"
        f" SELECT {listed} FROM {table} LIMIT 0"
    )
    yield "incoming"
    for statement in (
        "SET unique_checks = 0, foreign_key_checks = 0",
        f"INSERT INTO {table} ({listed}) SELECT {listed} FROM incoming ORDER BY place",
        "SET unique_checks = 1, foreign_key_checks = 1",
        "DROP TEMPORARY TABLE incoming",
    ):
        connection.execute(statement)
