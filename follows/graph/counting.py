"""The length of a list that has no counter of its own."""

from collections.abc import Sequence

from sqlalchemy import Executable, func, literal_column, select

from follows.db.connection import Reader, Row
from follows.db.parameters import number
from follows.db.records import Window
from follows.store.list_queries import Query

# Counting reads every entry. Past this many the length is None, so that a page's cost has a bound.
MOST_COUNTED = 10_000


def query_for(listed: Query) -> Executable:
    """Builds the statement that `count` and `length` run, from a query for the list's rows."""
    rows: Query = listed.with_only_columns(literal_column("1"), maintain_column_froms=True)
    return select(func.count()).select_from(rows.limit(number("most")).subquery())


def count(reader: Reader, query: Executable, /, **parameters: object) -> int | None:
    found: int = reader.scalar(query, most=MOST_COUNTED + 1, **parameters)
    return found if found <= MOST_COUNTED else None


def is_whole(rows: Sequence[Row], window: Window) -> bool:
    """Whether a page's rows are all of its list, which then needs no counting."""
    return window.cursor is None and not window.offset and len(rows) <= window.limit


def length(
    reader: Reader, query: Executable, rows: Sequence[Row], window: Window, **parameters: object
) -> int | None:
    """The length of the list that these rows are a page of."""
    if is_whole(rows, window):
        return len(rows)
    return count(reader, query, **parameters) if window.counted else None
