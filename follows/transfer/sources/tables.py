"""What every reader gives: tables, with what the source declares about them."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import islice
from typing import Any, NamedTuple

from follows.errors import Malformed
from follows.transfer.sources.cells import value_of

Row = Sequence[Any]
# A reader tells this the line of a row that does not fit its table, and why.
Reject = Callable[[int, str], object]
# This takes the places of the wanted columns, and gives each row's line and then those cells.
Read = Callable[[Sequence[int], Reject], Iterator[Row]]


class BadSource(Malformed):
    """The source cannot be read, or could be read in more than one way.

    `ways` are the options that would settle it, with blanks for what only the operator knows.
    `cause` lets the personal import, which has no options, use words of its own.
    """

    def __init__(self, doubt: str, *ways: Sequence[str], cause: str = "", line: int = 0) -> None:
        advice = f"\nRun it again with {', or with '.join(map(shlex.join, ways))}" if ways else ""
        super().__init__("bad-source", doubt + advice)
        self.doubt, self.ways, self.cause, self.line = doubt, ways, cause, line


class Reference(NamedTuple):
    table: str
    # None stands for the primary key.
    column: str | None


@dataclass(eq=False)
class Table:
    name: str
    columns: list[str]
    read: Read
    # The first rows of a file without a header, whose columns are named "1", "2" and so on.
    sample: list[list[str]] | None = None
    header_line: int | None = None
    # What a database declares, by the column's place. The own key counts up, or is the primary key.
    own_key: int | None = None
    references: dict[int, Reference] = field(default_factory=dict)
    zones: dict[int, tzinfo] = field(default_factory=dict)
    is_partition: bool = False

    @property
    def is_text(self) -> bool:
        """In a text file, a database's client writes a missing value as NULL or \\N."""
        return self.sample is not None or self.header_line is not None

    def first_rows(self, count: int) -> list[list[str]]:
        rows = self.read(range(len(self.columns)), lambda *_: None)
        return [[value_of(cell) for cell in row[1:]] for row in islice(rows, count)]
