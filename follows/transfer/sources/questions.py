"""Gathers all that a source leaves open, so that one refusal can ask about all of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, product

from follows.transfer.sources.cells import listed, quoted
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.values import Values

_SECRET = re.compile("(?i)pass|token|secret|salt|hash|digest|(api|private|access).?key|^key$")


class Questions:
    def __init__(self, tables: Sequence[Table] = ()) -> None:
        self._tables = {table.name: table for table in tables}
        self._doubts: dict[tuple[Table | None, tuple[tuple[str, ...], ...]], str] = {}

    def add(self, table: Table | None, doubt: str, *ways: Sequence[str]) -> None:
        self._doubts.setdefault((table, tuple(map(tuple, ways))), doubt)

    def holding(self, table: Table, place: int, values: Values) -> str:
        """Shows a column's values, with the rows that they refer to, such as content types."""
        meanings, reference = {}, table.references.get(place)
        if other := reference and self._tables.get(reference.table):
            _, *rows = _shown_rows(other, 1000)
            meanings = {row[0]: f" ({', '.join(row[1:3])})" for row in rows}
        column = listed(table.columns[place])
        if _SECRET.search(column) and any(len(v) > 5 for v in values.counts.keys() - values.times):
            return f"The column {column} of {table.name} holds what may be secrets."
        return f"The column {column} of {table.name} holds {values.shown(meanings)}."

    @contextmanager
    def gathered(self, table: Table | None = None) -> Iterator[None]:
        """Keeps a refusal for later, if options can settle it."""
        try:
            yield
        except BadSource as refusal:
            if not refusal.ways:
                raise
            self.add(table, refusal.doubt, *refusal.ways)

    def ask(self) -> None:
        if not self._doubts:
            return
        lines = ["Nothing was written, as the source leaves this open:", ""]
        lines += [f"{number}. {doubt}" for number, doubt in enumerate(self._doubts.values(), 1)]
        for table in dict.fromkeys(table for table, _ in self._doubts if table):
            lines += ["", f"The first rows of {table.name}:", *_aligned(_shown_rows(table, 3))]
        choices = product(*(ways for _, ways in self._doubts))
        raise BadSource("\n".join([*lines, ""]), *([*chain(*choice)] for choice in choices))


def _shown_rows(table: Table, count: int) -> list[list[str]]:
    """The header and the first rows, without columns such as passwords."""
    shown = [n for n, name in enumerate(table.columns) if not _SECRET.search(name)]
    return [
        [quoted(row[n])[1:-1] for n in shown] for row in (table.columns, *table.first_rows(count))
    ]


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
