"""Empties a database between tests, which is far quicker than making a new one."""

from contextlib import closing

from follows.db.connection import Connection, current_database
from follows.db.models import Base

FIRST_ROWS = {
    "site": "sign_ups_open = true",
    "log_state": "head = 0, oldest = 0, tallied = 0",
    "worker_lease": "holder = '', expires_at = 0, reaches_redis = false",
}


def empty():
    tables = [
        table for table in reversed(Base.metadata.sorted_tables) if table.name not in FIRST_ROWS
    ]
    numbered = [table.name for table in tables if table.dialect_options["sqlite"]["autoincrement"]]
    with closing(Connection(current_database())) as connection:
        connection.execute("BEGIN")
        for table in tables:
            connection.execute(f"DELETE FROM {table.name}")
        for name, values in FIRST_ROWS.items():
            connection.execute(f"UPDATE {name} SET {values}")
        if connection.dialect == "sqlite":
            connection.execute("DELETE FROM sqlite_sequence")
        elif connection.dialect == "postgresql":
            for name in numbered:
                connection.execute(
                    f"SELECT setval(pg_get_serial_sequence('{name}', 'id'), 1, false)"
                )
        connection.execute("COMMIT")
        if connection.dialect == "mysql":
            for name in numbered:
                connection.execute(f"ALTER TABLE {name} AUTO_INCREMENT = 1")
