"""Reads what someone uploads or pastes: a list of handles, a download, or a Mastodon export."""

import io
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from more_itertools import ilen, take

from follows import text
from follows.errors import Invalid, TooLarge
from follows.transfer.personal import addresses
from follows.transfer.personal.downloads import TIME_COLUMNS
from follows.transfer.sources import delimited, layout, texts
from follows.transfer.sources.layout import Layout
from follows.transfer.sources.tables import BadSource, Row
from follows.transfer.sources.texts import Text
from follows.transfer.sources.vocabulary import folded

MOST_BYTES = 1 << 20
MOST_ROWS = 10_000
LONGEST_ENTRY = 200

Doubt = Literal["no-header", "followers"]

_HANDLE_COLUMNS = (
    "accountaddress", "handle", "handles", "username", "usernames", "screenname",
    "acct", "account", "accounts", "address",
)  # fmt: skip
# Mastodon's list of mutes has "Hide notifications".
_UNWANTED_PEOPLE = re.compile(r"(blocked|muted).*|hidenotifications")
# By the cause of a `BadSource`.
_UNREADABLE = {
    "": "This cannot be read as a list. Put one handle on each line.",
    "empty": "The list is empty.",
    "binary": "This is a binary file, not a list. Choose a CSV or text file.",
    "archive": "This is a zip archive or a workbook. Unpack it, or save the sheet as CSV.",
    "markup": "This is an HTML or XML file, not a list. Choose a CSV or text file.",
    "json": "This is a JSON file, not a list. Choose a CSV or text file.",
    "script": (
        "This is a JavaScript file from a Twitter (X) archive. It knows people only by their "
        "numbers on that site, so nobody can be found by it. Paste their handles instead."
    ),
    "cut-off": "The list is cut off, in the middle of line {line}.",
    "open-quote": "Line {line} opens a quote that is not closed.",
    "columns": (
        "Line {line} has several columns, and no header says which holds the handle. "
        "Put one handle on each line, or add a header with a column named “handle”."
    ),
}


class Listed(NamedTuple):
    line: int
    entry: str


class Upload(NamedTuple):
    rows: list[Listed]
    doubts: list[Doubt]


def read(data: bytes, field: str) -> Upload:
    """A refusal is about `field`."""
    if len(data) > MOST_BYTES:
        raise TooLarge("too-large", f"A list can be at most {MOST_BYTES >> 20} MB.")
    # Handles are ASCII, so a wrong guess at the encoding spoils only names, which go unused.
    content = Text(field, lambda: io.BytesIO(data), texts.detected_encoding(data), "replace")
    try:
        texts.refuse_other_formats(field, data)
        # Empty rows are allowed, but not so many that skipping them takes long.
        if ilen(content.lines()) > 4 * MOST_ROWS:
            raise _too_long(field)
        upload = _parsed(content)
    except BadSource as fault:
        raise Invalid(
            field, "unreadable", _UNREADABLE[fault.cause].format(line=fault.line)
        ) from None
    if len(upload.rows) > MOST_ROWS:
        raise _too_long(field)
    if not any(addresses.parse(row.entry) for row in upload.rows):
        raise Invalid(field, "no-handles", "The list has no handles. Put one on each line.")
    return upload


def _too_long(field: str) -> Invalid:
    return Invalid(field, "too-long", f"A list can have at most {MOST_ROWS:,} rows. Split it.")


def _parsed(content: Text) -> Upload:
    start = next(content.pieces(), "")
    if not start.strip() or texts.is_json(start):
        raise BadSource("", cause="json" if start.strip() else "empty")
    found = layout.of(content, _is_header, blanks=False)
    if not (found.header and _is_header(found.header)):
        return Upload(_cleaned(_without_header(content, found.separator)), ["no-header"])
    columns = [folded(cell) for cell in found.header]
    if any(map(_UNWANTED_PEOPLE.fullmatch, columns)):
        message = "This is a list of blocked or muted accounts. Importing it would follow them."
        raise Invalid(content.name, "block-list", message)
    place = next(columns.index(known) for known in _HANDLE_COLUMNS if known in columns)
    rows = sorted(_cleaned(_under_header(content, found, place)))
    return Upload(rows, ["followers"] if folded(TIME_COLUMNS["followers"]) in columns else [])


def _is_header(row: list[str]) -> bool:
    """On a line of its own, "account" may be somebody's handle."""
    filled = [cell for cell in row if cell]
    names_a_column = any(cell[0] != "@" and folded(cell) in _HANDLE_COLUMNS for cell in filled)
    return names_a_column and (len(filled) > 1 or not addresses.parse(filled[0]))


def _under_header(content: Text, found: Layout, place: int) -> Iterator[Row]:
    lines, misfits = list(content.lines()), list[int]()
    yield from delimited.table(content, found).read([place], lambda line, _: misfits.append(line))
    yield from ((line, lines[line - 1]) for line in misfits)


def _without_header(content: Text, separator: str) -> Iterator[tuple[int, str]]:
    filled = [
        (number, line)
        for number, line in enumerate(content.lines(), 1)
        if texts.is_data(line.strip(',;|"\t \n')) and not line.startswith("sep=")
    ]
    for number, line in filled:
        cells = [cell for cell in layout.cells(line, separator) if cell]
        words = [word for cell in cells for word in re.findall(r"[^\s,;|]+", cell)]
        if words and all("@" in word for word in words):
            cells = words
        elif marked := [cell for cell in cells if "@" in cell]:
            cells = marked
        elif len(filled) > 1:
            cells = [cell for cell in cells if addresses.parse(cell)]
            if len(cells) > 1:
                raise BadSource("", cause="columns", line=number)
        yield from ((number, cell) for cell in cells or [line])


def _cleaned(rows: Iterator[Row]) -> list[Listed]:
    """Stops one past the limit."""
    return [
        Listed(n, text.one_line(entry)[:LONGEST_ENTRY]) for n, entry in take(MOST_ROWS + 1, rows)
    ]
