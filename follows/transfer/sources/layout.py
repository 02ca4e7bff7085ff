"""Works out from its first lines how a text file is laid out: separator, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from follows.transfer.sources import vocabulary
from follows.transfer.sources.cells import looks_like_time
from follows.transfer.sources.tables import BadSource
from follows.transfer.sources.texts import COMMENT, Text, is_data

SAMPLE_LINES = 300
MOST_COLUMNS = 1000
# Stands for any run of spaces and tabs.
BLANKS = " "
SEPARATORS = (",", "\t", ";", "|")

_DEEPEST_HEADER = 30
_LARGEST_SAMPLE = 200_000
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_MACHINE_KEY = re.compile(r"[0-9.]+|[0-9a-fA-F-]{24,}")
_BETWEEN_BLANKS = re.compile(
    r"""["']([^"']*)["'](?!\S)|(\d+[-/.]\d+[-/.]\d+ +\d+:[\d:.]+(?: ?[AP]M)?(?: ?[-+UZ]\S*)?|\S+)"""
)


class Layout(NamedTuple):
    separator: str
    # How many lines come before the first row.
    skipped: int
    header: list[str] | None
    rows: list[list[str]]
    # Lines above the header that have the shape of a row.
    strays: Sequence[int] = ()

    @property
    def width(self) -> int:
        """A wider row has a separator inside a name. Only numbers may have more after them."""
        if self.header:
            return len(self.header)
        numbers = sum(bool(_MACHINE_KEY.fullmatch(row[0])) for row in self.rows)
        return max(map(len, self.rows)) if numbers * 2 > len(self.rows) else _usual_width(self.rows)

    def is_comment(self, row: list[str]) -> bool:
        """Beneath a header, a line with the right cells is a row, whatever it begins with."""
        fits = len(row) == len(self.header or ()) and sum(map(bool, row)) > 1
        return not row or (row[0].startswith(COMMENT) and not (fits and row[0].strip("#%")))


def sample_of(text: Text) -> list[str]:
    """The first lines. Looking at them takes a moment, however long they are."""
    sample, size = [], 0
    for line in islice(text.lines(), SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > _LARGEST_SAMPLE:
            break
    return sample


def split_at_blanks(line: str) -> list[str]:
    """A date and its time stay one cell."""
    if ":" not in line and '"' not in line:
        return line.split()
    return [inside or bare for inside, bare in _BETWEEN_BLANKS.findall(line)]


def cells(line: str, separator: str) -> list[str]:
    if separator == BLANKS:
        return split_at_blanks(line)
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in row]


def of(text: Text, is_header: Callable[[list[str]], bool], blanks: bool = True) -> Layout:
    """With `blanks`, spaces may separate the cells."""
    lines = sample_of(text)
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    start = 1 if declared else 0
    separator = declared[1] if declared else ""
    if separator not in (*SEPARATORS, BLANKS):
        separator = _likeliest_separator(lines[start:], blanks)
    rows = {
        number: row
        for number, line in enumerate(lines[start:], start)
        if any(row := cells(line.lstrip("#% "), separator))
    }
    for number, row in rows.items():
        if len(row) > MOST_COLUMNS:
            raise BadSource(
                f"Line {number + 1} of {text.name} has more than {MOST_COLUMNS:,} columns."
            )
    data = {n: row for n, row in rows.items() if is_data(lines[n])}
    width = _usual_width(list(data.values()))
    # A title is narrower than the table, unless a spreadsheet has padded it with empty cells.
    full = [n for n, row in data.items() if sum(map(bool, row)) >= min(2, width)]
    for number in list(rows)[:_DEEPEST_HEADER]:
        row, below = rows[number], [data[n] for n in full if n > number]
        is_late = number > start and len([n for n in full if n < number]) > 3
        if number in data:
            found = not is_late and is_header(row) and (separator != BLANKS or len(row) <= width)
        else:
            found = len(row) == width and is_header(row) and not (full and full[0] < number)
        if found and not (below and is_header(below[0]) and below[0] != row):
            strays = [n + 1 for n in full if n < number and len(data[n]) == len(row)]
            return Layout(separator, number + 1, row, below, strays)
    sample = [data[n] for n in full]
    if sample and _is_unknown_header(sample[0], sample[1:]):
        return Layout(separator, full[0] + 1, sample[0], sample[1:])
    return Layout(separator, start, None, sample)


def _likeliest_separator(lines: Sequence[str], blanks: bool) -> str:
    data = [line for line in lines if is_data(line)]

    def lines_split(separator: str) -> int:
        return sum(len(cells(line, separator)) > 1 for line in data)

    # Blanks also stand inside names and dates, so they count only where nothing else does.
    best = max(SEPARATORS, key=lines_split)
    if blanks and best == "\t" and any(map(_is_aligned, data)):
        return BLANKS
    found = lines_split(best)
    return best if not blanks or found * 2 > len(data) or found >= lines_split(BLANKS) else BLANKS


def _is_aligned(line: str) -> bool:
    """Numbers with tabs and spaces mixed between them."""
    return bool(re.fullmatch(r"\s*\d+ +\d+[\d\s.]*|\d+\t\t+\d+\s*", line))


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_unknown_header(first: list[str], below: list[list[str]]) -> bool:
    """Words above numbers or times, or words that only a header or a title would hold."""
    if len(first) < 2 or any(_MACHINE_KEY.fullmatch(c) or looks_like_time(c) for c in first):
        return False
    if any(vocabulary.ID_COLUMN.fullmatch(cell) for cell in first[:2]) or all(
        vocabulary.HEADER_WORD.fullmatch(vocabulary.folded(cell)) for cell in first[:2]
    ):
        return True
    keys_below = [cell for row in below for cell in row[:2]]
    words = {cell.lower() for cell in first[:2]}
    new_words = words - {key.lower().lstrip("@") for key in keys_below}
    if any(map(vocabulary.TITLE_WORD.fullmatch, new_words)):
        return True
    # Handles are mostly in small letters, and a title or a header seldom is.
    if new_words == words and first[0][:1].isupper() and "".join(keys_below).islower():
        return True
    for place, cell in enumerate(first):
        column = [row[place] for row in below if len(row) > place]
        typed = sum(bool(_MACHINE_KEY.fullmatch(c)) or looks_like_time(c) for c in column)
        if cell and typed * 2 > len(column):
            return True
    return False
