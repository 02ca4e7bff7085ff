"""How much a statement reads, by each database's own account. It does not depend on the clock."""

from contextlib import closing

from follows.db.connection import Connection, current_database
from follows.db.models import Base

# About this many of SQLite's instructions go into one row.
STEPS_IN_A_ROW = 10


def gather_statistics():
    """As the servers do by themselves, at moments of their own choosing."""
    with closing(Connection(current_database())) as connection:
        if command := {"mysql": "ANALYZE TABLE", "postgresql": "ANALYZE"}.get(connection.dialect):
            connection.execute(f"{command} {', '.join(Base.metadata.tables)}")


def rows_read(text, parameters):
    with closing(Connection(current_database())) as connection:
        measure = {"sqlite": _on_sqlite, "mysql": _on_mysql, "postgresql": _on_postgresql}
        return measure[connection.dialect](connection, text, parameters)


def _on_sqlite(connection, text, parameters):
    rows = []
    with connection.driver_cursor() as cursor:
        cursor.connection.set_progress_handler(lambda: rows.append(1), STEPS_IN_A_ROW)
        cursor.execute(text, parameters).fetchall()
        cursor.connection.set_progress_handler(None, 0)
    return len(rows)


def _on_mysql(connection, text, parameters):
    def so_far():
        counters = connection.execute(
            "SHOW SESSION STATUS WHERE Variable_name RLIKE '_read_|_icp_a'"
        )
        return sum(int(value) for name, value in counters if name.startswith("Handler"))

    before = so_far()
    connection.execute(text, parameters)
    return so_far() - before


def _on_postgresql(connection, text, parameters):
    def below(node):
        rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
        own = max(rows, 1) * node["Actual Loops"] if "Scan" in node["Node Type"] else 0
        return own + sum(map(below, node.get("Plans", ())))

    [[plans]] = connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {text}", parameters)
    return below(plans[0]["Plan"])
