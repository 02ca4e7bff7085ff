"""What every reader gives: tables that are read a batch at a time, column by column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from follows.errors import Malformed

BATCH = 5000

# DuckDB reads this pattern too.
ANY_UUID = "(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

Row = Sequence[Any]


class BadSource(Malformed):
    """The source cannot be read, or could be read in more than one way."""

    def __init__(self, message: str) -> None:
        super().__init__("bad-source", message)


class Batch(NamedTuple):
    lines: Sequence[int]
    columns: list[Sequence[Any]]
    # Rows that do not fit the table: the line, and why.
    misfits: Sequence[tuple[int, str]] = ()


@dataclass
class Table:
    name: str
    columns: list[str]
    # Takes the places of the columns that are wanted.
    read: Callable[[Sequence[int]], Iterator[Batch]]
    # Of a file without a header, whose columns are named "1", "2" and so on: its first rows.
    sample: list[list[str]] | None = None
    # Of a file with a header.
    header_line: int | None = None
    # Times in these are UTC although they do not say so, as in MySQL's TIMESTAMP.
    utc_columns: set[str] = field(default_factory=set)

    @property
    def is_text(self) -> bool:
        """In which a database's client writes a missing value as NULL or \\N."""
        return self.sample is not None or self.header_line is not None


def picked(lines: Sequence[int], rows: Sequence[Row], wanted: Sequence[int]) -> Batch:
    return Batch(lines, [[row[place] for row in rows] for place in wanted])


def numbered_batches(rows: Iterable[Row], wanted: Sequence[int]) -> Iterator[Batch]:
    """For rows that have no lines, which are counted from 1 instead."""
    remaining, first = iter(rows), 1
    while batch := list(islice(remaining, BATCH)):
        yield picked(range(first, first + len(batch)), batch, wanted)
        first += len(batch)


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bytes | memoryview):
        text = bytes(cell).decode(errors="replace")
        is_binary = "\ufffd" in text or not text.isprintable()
        return str(UUID(bytes=bytes(cell))) if is_binary and len(cell) == 16 else text
    return str(cell)


def is_uuid(cell: str) -> bool:
    return bool(re.fullmatch(ANY_UUID, cell))


def quoted(cell: object) -> str:
    """For a message: short, and safe to print on a terminal."""
    text = cell_text(cell)
    return repr(text if len(text) <= 40 else text[:40] + "...")


def listed(names: Sequence[str]) -> str:
    shown = [name if name.isprintable() and len(name) <= 40 else quoted(name) for name in names]
    return ", ".join(shown[:30]) + (", ..." if len(shown) > 30 else "")
