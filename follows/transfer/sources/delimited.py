"""CSV, TSV and edge lists."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from follows.transfer.sources import layout
from follows.transfer.sources.layout import BLANKS, Layout
from follows.transfer.sources.tables import BadSource, Reject, Row, Table
from follows.transfer.sources.texts import COMMENT, Text


def table(text: Text, found: Layout) -> Table:
    header, width = found.header, found.width

    def read(wanted: Sequence[int], reject: Reject) -> Iterator[Row]:
        for line in found.strays:
            reject(line, "it stands above the header")
        pick, title = itemgetter(-1, *wanted), header[0] if header else ""
        for row in _rows(text, found):
            # Nearly every row is whole, and begins with a letter or a digit.
            if len(row) != width + 1 or row[0] == title or not row[0][:1].isalnum():
                *cells, line = row
                bare = [cell.strip() for cell in cells]
                if bare == header or not any(bare) or found.is_comment(bare):
                    continue
                if any(bare[width:]):
                    reject(line, f"it has {len(cells)} cells where {width} are expected")
                    continue
                row = [*cells, *[""] * (width - len(cells)), line]
            yield pick(row)

    if header:
        return Table(text.name, header, read, header_line=found.skipped)
    return Table(text.name, [str(n + 1) for n in range(width)], read, sample=found.rows)


def _rows(text: Text, found: Layout) -> Iterator[list[Any]]:
    """Each row ends with the number of its first line. A quoted cell may span several lines."""
    first = last = 0
    line = ""

    def data() -> Iterator[str]:
        nonlocal first, last, line
        for last, line in islice(enumerate(text.lines(), 1), found.skipped, None):
            is_row = first or not line.startswith(COMMENT)
            if is_row or not found.is_comment(layout.cells(line, found.separator)):
                first = first or last
                yield line
        if first and line.endswith("\n"):
            raise csv.Error
        if first:
            raise _cut_off(text, last)

    reader: Iterator[list[Any]] = (
        map(layout.split_at_blanks, data())
        if found.separator == BLANKS
        else csv.reader(data(), delimiter=found.separator, skipinitialspace=True)
    )
    narrowest = min(map(len, found.rows[:-1]), default=0)
    try:
        for row in reader:
            if last > first and _has_swallowed_rows(row, found):
                raise csv.Error
            if len(row) < narrowest and not line.endswith("\n") and any(row):
                raise _cut_off(text, last)
            row.append(first)
            yield row
            first = 0
    except csv.Error:
        raise BadSource(
            f"Line {first:,} of {text.name} opens a quote that is not closed, or has a cell of "
            f"over {csv.field_size_limit():,} characters. Put that line right.",
            cause="open-quote",
            line=first,
        ) from None


def _cut_off(text: Text, line: int) -> BadSource:
    message = f"{text.name} is cut off, in the middle of line {line:,}."
    return BadSource(message, cause="cut-off", line=line)


def _has_swallowed_rows(row: list[str], found: Layout) -> bool:
    """A stray quote makes one cell of all that follows. Its lines then look like rows."""
    width = len(found.header or next(iter(found.rows), row))
    lines = (line.split(found.separator) for cell in row for line in cell.split("\n")[1:])
    return any(len(cells) == width and _shape(cells) == _shape(row) for cells in lines)


def _shape(cells: list[str]) -> tuple[bool, bool]:
    """Tells a row from a line of a bio that happens to have as many commas."""
    first = cells[0].strip('" ')
    return first.isdecimal(), " " in first
