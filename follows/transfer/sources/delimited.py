"""CSV, TSV and edge lists."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from follows.transfer.sources import layout
from follows.transfer.sources.layout import BLANKS, COMMENT, Layout
from follows.transfer.sources.tables import BATCH, BadSource, Batch, Table, picked

Lines = Callable[[], Iterator[str]]


def table(name: str, lines: Lines, is_header: Callable[[list[str]], bool]) -> Table:
    found = layout.of(list(islice(lines(), layout.SAMPLE_LINES)), is_header)
    width = len(found.header) if found.header else max(map(len, found.rows), default=0)

    def read(wanted: Sequence[int]) -> Iterator[Batch]:
        for numbers, rows in _batches(name, lines(), found):
            yield _fitted(numbers, rows, found, wanted)

    if found.header:
        return Table(name, found.header, read)
    return Table(name, [str(n + 1) for n in range(width)], read, sample=found.rows)


def _batches(
    name: str, lines: Iterator[str], found: Layout
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Rows, and the line on which each begins."""
    line = ""
    number = found.skipped
    # Of the row that is being read, which in CSV may go on over several lines.
    first_line = 0

    def data() -> Iterator[str]:
        nonlocal line, number, first_line
        for line in islice(lines, found.skipped, None):
            number += 1
            if first_line or not line.startswith(COMMENT):
                first_line = first_line or number
                yield line

    reader: Iterator[list[str]] = (
        map(layout.split_at_blanks, data())
        if found.separator == BLANKS
        else csv.reader(data(), delimiter=found.separator, skipinitialspace=True)
    )
    numbers: list[int] = []
    rows: list[list[str]] = []
    try:
        for row in reader:
            if number > first_line and _has_swallowed_rows(row, found):
                raise csv.Error
            if len(rows) == BATCH:
                yield numbers, rows
                numbers, rows = [], []
            numbers.append(first_line)
            rows.append(row)
            first_line = 0
    except csv.Error:
        raise BadSource(
            f"Line {first_line:,} of {name} opens a quote that is not closed, or has a cell of "
            f"over {csv.field_size_limit():,} characters."
        ) from None
    if rows and not line.endswith("\n") and _stops_short(line, rows[-1], found):
        raise BadSource(f"{name} is cut off, in the middle of line {number:,}.")
    yield numbers, rows


def _has_swallowed_rows(row: list[str], found: Layout) -> bool:
    """A stray quote makes one cell of all that follows. Its lines then look like rows."""
    separators = len(found.header or next(iter(found.rows), row)) - 1
    return any(
        line.count(found.separator) == separators for cell in row for line in cell.split("\n")[1:]
    )


def _stops_short(line: str, row: list[str], found: Layout) -> bool:
    if line.startswith(COMMENT) or not any(row):
        return False
    open_quote = found.separator != BLANKS and row[-1] and line.endswith('"' + row[-1])
    return bool(open_quote) or len(row) < min(map(len, found.rows[:-1]), default=0)


def _fitted(
    numbers: list[int], rows: list[list[str]], found: Layout, wanted: Sequence[int]
) -> Batch:
    needed = max(wanted) + 1
    widest = len(found.header) if found.header else None
    widths = set(map(len, rows))
    regular = rows and min(widths) >= needed and (widest is None or max(widths) <= widest)
    if regular and found.header not in rows:
        batch = picked(numbers, rows, wanted)
        if all(map(str.strip, batch.columns[0])):
            return batch
    kept_numbers, kept, misfits = [], [], []
    for number, row in zip(numbers, rows, strict=True):
        row = [cell.strip() for cell in row]
        if not any(row) or row == found.header or row[0].startswith(COMMENT):
            continue
        if widest and any(row[widest:]):
            misfits.append((number, f"it has {len(row)} cells, and the header has {widest}"))
        else:
            kept_numbers.append(number)
            kept.append(row + [""] * (needed - len(row)))
    return picked(kept_numbers, kept, wanted)._replace(misfits=misfits)
