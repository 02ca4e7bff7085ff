"""What every reader gives: tables, with what the source declares about them."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

from follows.errors import Malformed

Row = Sequence[Any]
# Is told the line of a row that does not fit its table, and why.
Reject = Callable[[int, str], object]
# Takes the places of the columns that are wanted. Gives each row's line, and then those cells.
Read = Callable[[Sequence[int], Reject], Iterator[Row]]


class BadSource(Malformed):
    """The source cannot be read, or could be read in more than one way.

    Each of `ways` is a set of options that gets past this. `cause` lets the personal import, which
    has no options, use words of its own.
    """

    def __init__(self, message: str, *ways: Sequence[str], cause: str = "", line: int = 0) -> None:
        usable = [text for text in dict.fromkeys(map(shlex.join, ways)) if text.isprintable()]
        advice = f" Run it again with {', or with '.join(usable[:6])}" if usable else ""
        super().__init__("bad-source", message + advice)
        self.cause, self.line = cause, line


class Reference(NamedTuple):
    table: str
    # None stands for the primary key.
    column: str | None


@dataclass(eq=False)
class Table:
    name: str
    columns: list[str]
    read: Read
    # Of a file without a header, whose columns are named "1", "2" and so on: its first rows.
    sample: list[list[str]] | None = None
    # Of a file with a header.
    header_line: int | None = None
    # What a database declares, by the column's place. The own key counts up, or is the primary key.
    own_key: int | None = None
    references: dict[int, Reference] = field(default_factory=dict)
    zones: dict[int, tzinfo] = field(default_factory=dict)
    is_partition: bool = False

    @property
    def is_text(self) -> bool:
        """In which a database's client writes a missing value as NULL or \\N."""
        return self.sample is not None or self.header_line is not None


def numbered(rows: Iterable[Row], wanted: Sequence[int]) -> Iterator[Row]:
    """For rows that have no lines, which are counted from 1 instead."""
    return ((line, *[row[place] for place in wanted]) for line, row in enumerate(rows, 1))
