"""Reads what someone uploads or pastes: a list of handles, a download, or a Mastodon export."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from more_itertools import take

from follows.common import text
from follows.errors import Invalid, TooLarge
from follows.graph.relations import ONE_SIDED
from follows.i18n import _, translatable
from follows.transfer.personal import addresses
from follows.transfer.personal.downloads import TIME_COLUMNS
from follows.transfer.sources import delimited, layout, texts
from follows.transfer.sources.cells import NO, YES
from follows.transfer.sources.layout import Layout
from follows.transfer.sources.tables import BadSource
from follows.transfer.sources.texts import Text
from follows.transfer.sources.vocabulary import folded

MOST_BYTES = 1 << 20
MOST_ROWS = 10_000
LONGEST_ENTRY = 200

_PADDING = ',;|"\t \n'
_HANDLE_COLUMNS = (
    "accountaddress", "handle", "handles", "username", "usernames", "screenname",
    "acct", "account", "accounts", "address",
)  # fmt: skip
# How a column or a file's name begins, here or on Mastodon, whose list of blocks has no header.
_SIGNS = {relation.plural: f"{relation.roles[1]}|{relation.plural}" for relation in ONE_SIDED} | {
    "mutes": "muted|mutes|hidenotifications",
    "followers": "followersince",
    "following": "followedat|showboosts|followingaccounts",
}
# Each key is the cause of a `BadSource`.
_UNREADABLE = {
    "": translatable("This cannot be read as a list. Put one handle on each line."),
    "empty": translatable("The list is empty."),
    "binary": translatable("This is a binary file, not a list. Choose a CSV or text file."),
    "archive": translatable(
        "This is a zip archive or a workbook. Unpack it, or save the sheet as CSV."
    ),
    "markup": translatable("This is an HTML or XML file, not a list. Choose a CSV or text file."),
    "json": translatable("This is a JSON file, not a list. Choose a CSV or text file."),
    "script": translatable(
        "This is a JavaScript file from a Twitter (X) archive. It knows people only by their "
        "numbers on that site, so nobody can be found by it. Paste their handles instead."
    ),
    "cut-off": translatable("The list is cut off, in the middle of line {line}."),
    "open-quote": translatable("Line {line} opens a quote that is not closed."),
    "columns": translatable(
        "Line {line} has several columns, and no header says which holds the handle. "
        "Put one handle on each line, or add a header with a column named “handle”."
    ),
}


class Listed(NamedTuple):
    line: int
    # A handle or an address, or for a download's row without one, its name or id.
    entry: str
    is_address: bool = True
    # It may be a header or a name, and no handle.
    is_doubtful: bool = False
    # These three come from a download.
    id: int | None = None
    name: str = ""
    proof: str = ""
    # Mastodon's "Notify on new posts", which is the bell here.
    notify: bool = False


class Upload(NamedTuple):
    rows: list[Listed]
    # What the file says that it is.
    kind: str | None
    has_header: bool
    # Titles, headers and comments, by their lines.
    skipped: list[tuple[int, str]]


def read(data: bytes, field: str, file_name: str = "") -> Upload:
    """`field` is the field of the form that a refusal is shown beside."""
    if len(data) > MOST_BYTES:
        raise TooLarge("too-large", _("A list can be at most {most} MB.", most=MOST_BYTES >> 20))
    # Handles are ASCII, so an unknown encoding spoils only names.
    encoding = texts.encoding_of(io.BytesIO(data)) or "ascii"
    content = Text(field, lambda: io.BytesIO(data), encoding, "replace")
    try:
        texts.refuse_other_formats(field, data)
        # Empty rows are allowed, but not so many that skipping them takes long.
        lines = dict(enumerate(take(4 * MOST_ROWS + 1, content.lines()), 1))
        if len(lines) > 4 * MOST_ROWS:
            raise _too_long(field)
        filled = {number: line for number, line in lines.items() if line.strip(_PADDING)}
        header, rows = _parsed(content, filled)
    except BadSource as fault:
        message = _(_UNREADABLE[fault.cause], line=str(fault.line))
        raise Invalid(field, "unreadable", message) from None
    if len(rows) > MOST_ROWS:
        raise _too_long(field)
    if not any(row.id is not None or addresses.parse(row.entry) for row in rows):
        raise Invalid(field, "no-handles", _("The list has no handles. Put one on each line."))
    signs = [*header, folded(file_name)]
    kinds = (kind for sign in signs for kind, start in _SIGNS.items() if re.match(start, sign))
    skipped = [(n, _clean(filled[n])) for n in sorted(filled.keys() - {row.line for row in rows})]
    return Upload(rows, next(kinds, None), bool(header), skipped)


def _too_long(field: str) -> Invalid:
    return Invalid(
        field, "too-long", _("A list can have at most {most} rows. Split it.", most=MOST_ROWS)
    )


def _parsed(content: Text, lines: dict[int, str]) -> tuple[list[str], list[Listed]]:
    """The header, if there is one, and the rows, up to one past the limit."""
    if not lines or texts.is_json(next(content.pieces())):
        raise BadSource("", cause="json" if lines else "empty")
    found = layout.of(content, _is_header, blanks=False)
    if not (found.header and _is_header(found.header)):
        return [], take(MOST_ROWS + 1, _without_header(lines, found.separator))
    header = [folded(cell) for cell in found.header]
    rows = take(MOST_ROWS + 1, _under_header(content, found, header, lines))
    return header, sorted(rows, key=lambda row: row.line)


def _is_header(row: list[str]) -> bool:
    """On a line of its own, "account" may be somebody's handle."""
    filled = [cell for cell in row if cell]
    return any(map(_names_a_column, filled)) and (len(filled) > 1 or not addresses.parse(filled[0]))


def _names_a_column(cell: str) -> bool:
    return "@" not in cell and folded(cell) in _HANDLE_COLUMNS


def _under_header(
    content: Text, found: Layout, header: list[str], lines: dict[int, str]
) -> Iterator[Listed]:
    handle_column = next(name for name in _HANDLE_COLUMNS if name in header)
    is_download = "id" in header and {"proof", *map(folded, TIME_COLUMNS.values())} & {*header}
    table, misfits = delimited.table(content, found), list[int]()
    for line, *cells in table.read(range(len(header)), lambda line, _: misfits.append(line)):
        row = dict(zip(header, map(_clean, cells), strict=True))
        handle, name = row[handle_column], row.get("name", "")
        if is_download and row["id"]:
            # An id that a spreadsheet has spoiled is nobody's.
            user_id = int(row["id"]) if re.fullmatch("[0-9]{1,19}", row["id"]) else -1
            proof = row.get("proof", "").lower()
            yield Listed(
                line, handle or name or row["id"], bool(handle), False, user_id, name, proof
            )
        else:
            yield Listed(line, handle, notify=row.get("notifyonnewposts", "").lower() in YES)
    yield from (Listed(line, _clean(lines.get(line, ""))) for line in misfits)


def _without_header(lines: dict[int, str], separator: str) -> Iterator[Listed]:
    filled = {
        number: line
        for number, line in lines.items()
        if texts.is_data(line.strip(_PADDING)) and not line.startswith("sep=")
    }
    for number, line in filled.items():
        cells = [cell for cell in layout.cells(line, separator) if cell]
        words = [word for cell in cells for word in re.findall(r"[^\s,;|]+", cell)]
        marked = [cell for cell in cells if "@" in cell]
        if words and all("@" in word for word in words):
            cells = words
        elif len(filled) > 1:
            cells = marked or [cell for cell in cells if addresses.parse(cell)]
            if len(cells) > 1 and not marked:
                raise BadSource("", cause="columns", line=number)
        elif marked:
            cells = [cell for cell in cells if cell.lower() not in YES | NO]
        for cell in cells or [line]:
            may_be_header = number == next(iter(filled)) and _names_a_column(cell)
            may_be_name = bool(marked) and "@" not in cell
            yield Listed(number, _clean(cell), is_doubtful=may_be_header or may_be_name)


def _clean(cell: str) -> str:
    return text.cut(text.one_line(cell), LONGEST_ENTRY)
