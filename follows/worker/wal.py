"""Keeps SQLite's write-ahead log short.

SQLite starts the log afresh only at a moment when no read uses it, and reads that overlap leave
it no such moment. With writers held back, the older reads end, and new ones need no log.
"""

from contextlib import closing
from pathlib import Path

from follows.common.logs import log
from follows.db import dialects
from follows.db.connection import Connection, current_database

# Less than a writer's wait for its turn, so that no write fails because of this.
READS_END_SECONDS = 3


def keep_short() -> None:
    database = current_database()
    if database.sqlite_path is None:
        return
    with closing(Connection(database)) as connection:
        # The log lies beside the file that a link leads to, for as long as a connection is open.
        size = Path(f"{database.sqlite_path.resolve()}-wal").stat().st_size
        if size <= dialects.WAL_BYTES:
            database.wal_stuck_at = 0
        # A long read, such as a backup's, must not cost the writers a pause every second.
        elif size > 2 * database.wal_stuck_at:
            emptied = _empty(connection)
            database.wal_stuck_at = 0 if emptied else size
            if not emptied:
                log.warning("A long read keeps SQLite's log from being emptied (%d MB)", size >> 20)


def _empty(connection: Connection) -> bool:
    try:
        connection.execute(f"PRAGMA busy_timeout = {READS_END_SECONDS * 1000}")
        with connection.database.writer_turn():
            [(blocked, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.discard()
    return not blocked
