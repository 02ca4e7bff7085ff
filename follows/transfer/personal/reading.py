"""Reads what someone uploads or pastes: a list of handles, a download, or a Mastodon export."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from follows import text
from follows.errors import Invalid, TooLarge
from follows.transfer.personal import addresses
from follows.transfer.personal.downloads import TIME_COLUMNS
from follows.transfer.sources import decoding, delimited, layout
from follows.transfer.sources.tables import BadSource
from follows.transfer.sources.vocabulary import folded

MOST_BYTES = 1 << 20
MOST_ROWS = 10_000
LONGEST_ENTRY = 200

Doubt = Literal["no-header", "followers"]

_SEPARATORS = ",;\t|"
_DEEPEST_HEADER = 30
_HANDLE_COLUMNS = (
    "accountaddress", "handle", "handles", "username", "usernames", "screenname",
    "acct", "account", "accounts", "address",
)  # fmt: skip
# Mastodon's list of mutes has "Hide notifications".
_UNWANTED_PEOPLE = re.compile(r"(blocked|muted).*|hidenotifications")


class Listed(NamedTuple):
    line: int
    entry: str


class Upload(NamedTuple):
    rows: list[Listed]
    doubts: list[Doubt]


def read(data: bytes, field: str) -> Upload:
    """`field` is "file" or "list". A refusal is about that field, and calls it that."""
    name = f"The {field}"
    if len(data) > MOST_BYTES:
        raise TooLarge("too-large", f"A list can be at most {MOST_BYTES >> 20} MB.")
    try:
        lines = _lines(name, data)
        # Empty rows are allowed, but not so many that skipping them takes long.
        if len(lines) > 4 * MOST_ROWS or any(line.count(",") > MOST_ROWS for line in lines):
            raise _too_long(field)
        upload = _parsed(name, field, lines)
    except BadSource as fault:
        raise Invalid(
            field, "unreadable", fault.message.replace(f"of {name}", f"of the {field}")
        ) from None
    if len(upload.rows) > MOST_ROWS:
        raise _too_long(field)
    if not any(addresses.parse(row.entry) for row in upload.rows):
        raise Invalid(field, "no-handles", f"{name} has no handles. Put one on each line.")
    return upload


def _too_long(field: str) -> Invalid:
    return Invalid(field, "too-long", f"A list can have at most {MOST_ROWS:,} rows. Split it.")


def _lines(name: str, data: bytes) -> list[str]:
    decoding.refuse_other_formats(name, data)
    # Handles are ASCII, so a wrong guess at any other encoding spoils only names, which go unused.
    content = data.decode(decoding.marked_encoding(data) or "utf-8", "replace")
    decoding.require_text(name, content)
    return list(decoding.lines_of(name, [re.sub("\r\n?", "\n", content)]))


def _parsed(name: str, field: str, lines: list[str]) -> Upload:
    found = _header(lines)
    if found is None or found.header is None:
        return Upload(_cleaned(_without_header(name, lines)), ["no-header"])
    columns = [folded(cell) for cell in found.header]
    if any(map(_UNWANTED_PEOPLE.fullmatch, columns)):
        message = "This is a list of blocked or muted accounts. Importing it would follow them."
        raise Invalid(field, "block-list", message)
    place = next(columns.index(known) for known in _HANDLE_COLUMNS if known in columns)
    rows = _cleaned(_under_header(name, lines, found, place))
    return Upload(
        sorted(rows), ["followers"] if folded(TIME_COLUMNS["followers"]) in columns else []
    )


def _header(lines: list[str]) -> layout.Layout | None:
    below_a_handle = False
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for number, line in islice(filled, _DEEPEST_HEADER):
        separator = max(_SEPARATORS, key=line.count)
        row = layout.cells(line.lstrip("# "), separator)
        # Further down a plain list, "account" is somebody's handle.
        may_be_one = not below_a_handle or sum(map(bool, row)) > 1
        if may_be_one and any(cell[:1] != "@" and folded(cell) in _HANDLE_COLUMNS for cell in row):
            return layout.Layout(separator, number, row, [])
        below_a_handle |= any(map(addresses.parse, row))
    return None


def _under_header(
    name: str, lines: list[str], found: layout.Layout, place: int
) -> Iterator[tuple[int, str]]:
    for numbers, (cells,), misfits in delimited.laid_out(name, lines.__iter__, found).read([place]):
        yield from zip(numbers, cells, strict=True)
        yield from ((number, lines[number - 1]) for number, _ in misfits)


def _without_header(name: str, lines: list[str]) -> Iterator[tuple[int, str]]:
    filled = [
        (number, line)
        for number, line in enumerate(lines, 1)
        if line.strip(f'{_SEPARATORS}" \n')
        and not line.lstrip().startswith((*layout.COMMENT, "sep="))
    ]
    for number, line in filled:
        cells = [cell for cell in layout.cells(line, max(_SEPARATORS, key=line.count)) if cell]
        words = [word for cell in cells for word in cell.split()]
        if words and all("@" in word for word in words):
            cells = words
        elif marked := [cell for cell in cells if "@" in cell]:
            cells = marked
        elif sum(bool(addresses.parse(cell)) for cell in cells) > 1 and len(filled) > 1:
            raise BadSource(
                f"Line {number:,} has several columns, and no header says which holds the handle. "
                'Put one handle on each line, or add a header with a column named "handle".'
            )
        elif len(filled) > 1:
            cells = [cell for cell in cells if addresses.parse(cell)]
        yield from ((number, cell) for cell in cells or [line])


def _cleaned(rows: Iterator[tuple[int, str]]) -> list[Listed]:
    """Stops one past the limit."""
    return [
        Listed(line, text.one_line(entry)[:LONGEST_ENTRY])
        for line, entry in islice(rows, MOST_ROWS + 1)
    ]
