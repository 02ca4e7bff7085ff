"""Several statements in one message to a database server, which costs little more than one."""

from collections.abc import Mapping, Sequence
from typing import Any

Statement = tuple[str, Mapping[str, Any] | None]

# PostgreSQL plans each statement of such a message anew, so more are better sent prepared.
MOST_ROWS = 8


def execute_together(dialect: str, cursor: Any, statements: Sequence[Statement]) -> None:
    """Stops at the first that fails. The cursor is left with the result of the last.

    Only whole texts can be joined, so the driver writes the values into them.
    """
    if dialect == "postgresql":
        from psycopg import ClientCursor

        with ClientCursor(cursor.connection) as writer:
            texts = [writer.mogrify(*statement) for statement in statements]
        cursor.execute(";".join(texts), prepare=False)
    else:
        cursor.execute(";".join([cursor.mogrify(*statement) for statement in statements]))
    while cursor.nextset():
        pass
