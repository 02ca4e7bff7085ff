"""Loads a graph of new users in one transaction, and builds the indexes afterwards.

That is several times quicker than batches, but shuts other writers out until it is done.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from sqlalchemy import select

from follows.db import engines, events
from follows.db.connection import Collision, Connection, current_database, sql
from follows.db.models import MUTUAL, ONE_WAY, Follow, User
from follows.db.writer_queue import database_busy
from follows.store import lease
from follows.transfer.progress import Progress
from follows.transfer.workspace import Workspace
from follows.transfer.writing import newcomers, rows
from follows.transfer.writing.newcomers import Newcomer

_COUNTED = """
    CREATE TABLE inward AS SELECT followee AS person, count(*) AS followers FROM edges GROUP BY ALL;
    CREATE TABLE outward AS
    SELECT follower AS person, count(*) AS following, count(nullif(mutual, false)) AS mutuals
    FROM edges GROUP BY ALL;
    CREATE TABLE counts AS
    SELECT coalesce(followers, 0) AS followers, coalesce(following, 0) AS following,
           coalesce(mutuals, 0) AS mutuals
    FROM people LEFT JOIN inward USING (person) LEFT JOIN outward USING (person) ORDER BY person;
    DROP TABLE inward; DROP TABLE outward;
"""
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
_BEFORE = {
    "sqlite": ["PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -48000", "PRAGMA threads = 1"],
    "mysql": [],
    "postgresql": ["SET statement_timeout = 0"],
}
_AFTER = {
    "sqlite": [],
    "mysql": ["ANALYZE TABLE users, search_terms, follows"],
    "postgresql": ["ANALYZE users, search_terms, follows"],
}


def disturbs_nobody() -> bool:
    """The site has no follows, and either has no users or is not being served."""
    if sql.first(select(Follow.id).limit(1)) or _is_galera():
        return False
    return not (sql.first(select(User.id).limit(1)) and lease.current().live)


def write(work: Workspace, progress: Progress) -> None:
    """Uses up the workspace's `people` and `edges`."""
    work.run(_COUNTED)
    database = current_database()
    with closing(Connection(database)) as connection:
        try:
            for statement in _BEFORE[connection.dialect]:
                connection.execute(statement)
            with database.writer_turn(), connection.transaction(engines.BEGIN_WRITE):
                with _indexes_last(connection, progress) as follows_table:
                    _load(work, connection, follows_table, progress)
                events.append_reset(connection)
            for statement in _AFTER[connection.dialect]:
                connection.execute(statement)
        except Collision:
            raise database_busy() from None
        finally:
            # Its settings must not go back into the pool.
            connection.pooled.invalidate()


def _add_users(work: Workspace, connection: Connection, progress: Progress) -> Sequence[int]:
    """Returns each person's id."""
    ids = newcomers.known_ids(work)
    counted = "followers, following, mutuals FROM people POSITIONAL JOIN counts"
    with work.filling("terms", term="TEXT", user_id="BIGINT") as spool:
        for batch in work.batches(f"SELECT {newcomers.fields()}, {counted}"):
            people = list(map(Newcomer._make, batch))
            given, terms = newcomers.add(connection, people)
            spool.add_all(terms)
            for person, user_id in zip(people, given, strict=True):
                ids[person.person] = user_id
            progress("Writing users", people[-1].person + 1, len(ids))
    # In the order of their key, which cannot be built afterwards.
    for batch in work.batches("FROM terms ORDER BY term, user_id"):
        newcomers.add_terms(connection, batch)
    work.run("DROP TABLE terms; DROP TABLE counts; DROP VIEW people; DROP TABLE ordered")
    return ids


def _load(work: Workspace, connection: Connection, follows_table: str, progress: Progress) -> None:
    rows.insist_on_indexes(connection)
    ids = _add_users(work, connection, progress)
    rows.insist_on_indexes(connection, False)
    done, total = 0, work.scalar("SELECT count(*) FROM edges")
    for batch in work.batches(_FOLLOWS):
        follows = [(ids[one], ids[other], time, state) for one, other, time, state in batch]
        rows.insert_numbers(connection, follows_table, rows.FOLLOW_COLUMNS, follows)
        done += len(batch)
        progress("Writing follows", done, total)
    # SQLite needs the memory next, to sort its indexes.
    work.run("DROP TABLE edges")


@contextmanager
def _indexes_last(connection: Connection, progress: Progress) -> Iterator[str]:
    """Gives the table to write the follows to."""
    if connection.dialect == "mysql":
        # Dropping an index would commit. But MariaDB sorts what one statement puts into an empty
        # table, if these checks are off, and builds its indexes from that.
        columns = ", ".join(rows.FOLLOW_COLUMNS)
        connection.execute(
            "CREATE TEMPORARY TABLE incoming (place BIGINT AUTO_INCREMENT PRIMARY KEY)"
            f" SELECT {columns} FROM follows LIMIT 0"
        )
        yield "incoming"
        last_steps = [
            "SET unique_checks = 0, foreign_key_checks = 0",
            f"INSERT INTO follows ({columns}) SELECT {columns} FROM incoming ORDER BY place",
            "SET unique_checks = 1, foreign_key_checks = 1",
        ]
    else:
        set_aside = connection.execute(_SET_ASIDE[connection.dialect])
        for drop, _ in set_aside:
            connection.execute(drop)
        yield "follows"
        last_steps = [make for _, make in set_aside]
    for done, statement in enumerate(last_steps):
        progress("Building indexes", done, len(last_steps))
        connection.execute(statement)
    progress("Building indexes", len(last_steps), len(last_steps))


def _is_galera() -> bool:
    """It limits the size of a transaction."""
    with closing(Connection(current_database())) as connection:
        return connection.dialect == "mysql" and bool(
            connection.execute("SHOW VARIABLES WHERE Variable_name = 'wsrep_on' AND Value = 'ON'")
        )
