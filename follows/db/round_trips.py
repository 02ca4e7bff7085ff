"""Several statements in one message to a database server, which costs little more than one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = tuple[Any, ...]

# The driver writes the values into each statement's text, so more rows are better sent as a batch.
MOST_ROWS = 8

_PLACEHOLDER = re.compile(r"%\((\w+)\)s")


@dataclass(slots=True)
class Statement:
    text: str
    params: Mapping[str, Any] | None = None
    # One of the few that are run again and again, and so worth a plan on each connection.
    recurs: bool = False
    # None until it has been sent.
    rows: Sequence[Row] | None = None


def execute_together(cursor: Any, about: dict[str, Any], statements: Sequence[Statement]) -> None:
    """Stops at the first that fails. `about` is what is known of the cursor's connection.

    Only whole texts can be joined, so the driver writes the values into them.
    """
    if about["kind"] == "mysql":
        cursor.execute(";".join([cursor.mogrify(one.text, one.params) for one in statements]))
    else:
        cursor.execute(_for_postgresql(cursor, about, statements), prepare=False)
    # PostgreSQL's BEGIN may be several statements, so the results are matched from the end.
    results = [rows_of(cursor, about["kind"])]
    while cursor.nextset():
        results.append(rows_of(cursor, about["kind"]))
    for statement, rows in zip(reversed(statements), reversed(results), strict=False):
        statement.rows = rows


def rows_of(cursor: Any, kind: str) -> Sequence[Row]:
    # psycopg refuses to fetch from a statement that has no result.
    has_none = kind not in ("sqlite", "mysql") and cursor.rownumber is None
    return [] if has_none else cursor.fetchall()


def roll_back(connection: Any, dialect: str) -> None:
    if dialect == "postgresql" and connection.pgconn.transaction_status:
        # Past psycopg, which would follow it by dropping every prepared statement.
        connection.pgconn.exec_(b"ROLLBACK")
    # For PostgreSQL this does nothing more, unless that failed.
    connection.rollback()


def _for_postgresql(cursor: Any, about: dict[str, Any], statements: Sequence[Statement]) -> str:
    """Planning costs more than running, and psycopg cannot prepare the parts of a message."""
    from psycopg.adapt import Transformer

    calls: dict[str, str] = about.setdefault("prepared", {})
    # A plan would stay behind on a connection that a pooler lends to others.
    for one in statements if about["kind"] != "pooler" else ():
        if one.recurs and one.text not in calls:
            calls[one.text] = _prepare(cursor, f"follows_{len(calls)}", one.text)
    # As psycopg's ClientCursor writes them, in a fraction of its time.
    quoted, encoding = Transformer(cursor).as_literal, cursor.connection.info.encoding

    def filled(text: str, params: Mapping[str, Any]) -> str:
        return text % {
            name: "NULL" if value is None else quoted(value).decode(encoding)
            for name, value in params.items()
        }

    return ";".join(
        one.text if one.params is None else filled(calls.get(one.text, one.text), one.params)
        for one in statements
    )


def _prepare(cursor: Any, name: str, text: str) -> str:
    """Returns the statement that runs it, which takes the same parameters."""
    names = list(dict.fromkeys(_PLACEHOLDER.findall(text)))
    numbered = text % {key: f"${number}" for number, key in enumerate(names, 1)}
    cursor.execute(f"PREPARE {name} AS {numbered}", prepare=False)
    values = ", ".join(f"%({key})s" for key in names)
    return f"EXECUTE {name}({values})" if names else f"EXECUTE {name}"
