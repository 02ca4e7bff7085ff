"""CSV, TSV and edge lists."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat

from follows.transfer.sources import layout
from follows.transfer.sources.layout import BLANKS, COMMENT, Layout
from follows.transfer.sources.tables import BATCH, BadSource, Batch, Table, picked

Lines = Callable[[], Iterator[str]]


def table(name: str, lines: Lines, is_header: Callable[[list[str]], bool]) -> Table:
    return laid_out(name, lines, layout.of(name, layout.sample_of(lines()), is_header))


def laid_out(name: str, lines: Lines, found: Layout) -> Table:
    width = len(found.header) if found.header else max(map(len, found.rows), default=0)

    def read(wanted: Sequence[int]) -> Iterator[Batch]:
        if found.strays:
            misfits = [(line, "it stands above the header") for line in found.strays]
            yield picked([], [], wanted)._replace(misfits=misfits)
        rest, number = islice(lines(), found.skipped, None), found.skipped
        while block := list(islice(rest, BATCH)):
            if batch := _plain(block, number, found, width, wanted):
                number += len(block)
            else:
                numbers, rows, number = _rows(name, block, rest, number, found)
                batch = _fitted(numbers, rows, found, wanted)
            yield batch

    if found.header:
        return Table(name, found.header, read, header_line=found.skipped)
    return Table(name, [str(n + 1) for n in range(width)], read, sample=found.rows)


def _plain(
    block: list[str], before: int, found: Layout, width: int, wanted: Sequence[int]
) -> Batch | None:
    """Most blocks have no quotes, comments or gaps, and can be split in one go."""
    text, separator = "".join(block), found.separator
    if not text.endswith("\n") or any(mark in text for mark in ('"', *COMMENT)):
        return None
    if separator == BLANKS and (":" in text or "\t" in text):
        return None
    if set(map(str.count, block, repeat(separator))) != {width - 1}:
        return None
    cells = text[:-1].replace("\n", separator).split(separator)
    if not all(cells if separator == BLANKS else map(str.strip, cells[::width])):
        return None
    if found.header and found.header[0] in cells[::width]:
        return None
    lines = range(before + 1, before + len(block) + 1)
    return Batch(lines, [cells[place::width] for place in wanted])


def _rows(
    name: str, block: list[str], rest: Iterator[str], number: int, found: Layout
) -> tuple[list[int], list[list[str]], int]:
    """The line on which each row begins, the rows, and the last line that was read."""
    line, last = "", number + len(block)
    # Of the row that is being read, which in CSV may go on over several lines.
    first_line = 0

    def data() -> Iterator[str]:
        nonlocal line, number, first_line
        for line in chain(block, rest):
            number += 1
            if first_line or not line.startswith(COMMENT):
                first_line = first_line or number
                yield line
            if number >= last and not first_line:
                return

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
    return numbers, rows, number


def _has_swallowed_rows(row: list[str], found: Layout) -> bool:
    """A stray quote makes one cell of all that follows. Its lines then look like rows."""
    separators = len(found.header or next(iter(found.rows), row)) - 1
    lines = (line.split(found.separator) for cell in row for line in cell.split("\n")[1:])
    return any(len(cells) == separators + 1 and _shape(cells) == _shape(row) for cells in lines)


def _shape(cells: list[str]) -> tuple[bool, bool]:
    """Tells a row from a line of a bio that happens to have as many commas."""
    first = cells[0].strip('" ')
    return first.isdecimal(), " " in first


def _stops_short(line: str, row: list[str], found: Layout) -> bool:
    if line.startswith(COMMENT) or not any(row):
        return False
    open_quote = found.separator != BLANKS and row[-1] and line.endswith('"' + row[-1])
    return bool(open_quote) or len(row) < min(map(len, found.rows[:-1]), default=0)


def _fitted(
    numbers: list[int], rows: list[list[str]], found: Layout, wanted: Sequence[int]
) -> Batch:
    needed = max(wanted) + 1
    widest = found.widest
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
            misfits.append((number, f"it has {len(row)} cells where {widest} are expected"))
        else:
            kept_numbers.append(number)
            kept.append(row + [""] * (needed - len(row)))
    return picked(kept_numbers, kept, wanted)._replace(misfits=misfits)
