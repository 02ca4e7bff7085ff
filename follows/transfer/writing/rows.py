"""The quickest way that each database has to take many rows, or to look up many pairs."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

from more_itertools import sliced

from follows.db.connection import Connection, Row
from follows.graph.relations import Relation

Pair = tuple[int, int]

FOLLOW_COLUMNS = ("follower_id", "followee_id", "created_at", "state")
TERM_COLUMNS = ("term", "user_id")

_ROWS_IN_A_STATEMENT = 200


def insert(
    connection: Connection, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Ids that the database gives rise in the order of the rows."""
    if not rows:
        return
    target = f"{table} ({', '.join(columns)})"
    with connection.driver_cursor() as cursor:
        if connection.dialect == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif connection.dialect == "mysql":
            marks = ",".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)
        else:
            # A statement for each row would write the table's id counter each time.
            marks = f"({','.join('?' * len(columns))})"
            for some in sliced(rows, _ROWS_IN_A_STATEMENT):
                # Any failure ends the transaction, so no statement needs a journal of its own.
                statement = f"INSERT OR FAIL INTO {target} VALUES {','.join([marks] * len(some))}"
                cursor.execute(statement, [*chain.from_iterable(some)])


def insert_follows(connection: Connection, table: str, rows: Sequence[tuple[int, ...]]) -> None:
    if connection.dialect == "mysql" and rows:
        # The driver would spend longer on escaping them than the server does on storing them.
        columns = ", ".join(FOLLOW_COLUMNS)
        connection.execute(f"INSERT INTO {table} ({columns}) VALUES {_listed(rows)}")
    else:
        insert(connection, table, FOLLOW_COLUMNS, rows)


def present(
    connection: Connection, table: str, relation: Relation, pairs: Sequence[Pair]
) -> set[Row]:
    """Those of the pairs that the table has in the relation's two columns."""
    if not pairs or not connection.execute(f"SELECT 1 FROM {table} LIMIT 1"):
        return set()
    ends = f"{relation.source.key}, {relation.target.key}"
    query = f"SELECT {ends} FROM {table} WHERE ({ends}) IN"
    if connection.dialect == "mysql":
        return set(connection.execute(f"{query} ({_listed(pairs)})"))
    if connection.dialect == "sqlite":
        wanted = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')"
        given = {"pairs": json.dumps(pairs)}
        return set(connection.execute(f"{query} ({wanted} FROM json_each(:pairs))", given))
    ones, others = (json.dumps(end).strip("[]") for end in zip(*pairs, strict=True))
    arrays = f"'{{{ones}}}'::bigint[], '{{{others}}}'::bigint[]"
    return set(connection.execute(f"{query} (SELECT * FROM unnest({arrays}))"))


def insist_on_indexes(connection: Connection, insist: bool = True) -> None:
    """PostgreSQL keeps plans made while a table was small, which read all of it for each batch."""
    if connection.dialect == "postgresql":
        ways, allowed = ("seqscan", "hashjoin", "mergejoin"), "off" if insist else "DEFAULT"
        connection.execute("".join(f"SET LOCAL enable_{way} = {allowed};" for way in ways))


def _listed(rows: Sequence[tuple[int, ...]]) -> str:
    """Python writes a tuple of whole numbers just as SQL does."""
    return ",".join(map(str, rows))
