"""The file of --names: a table of users with a header, "id name" lines, or a name a line."""

import re
from collections.abc import Iterator, Sequence

from follows.transfer.options import Options
from follows.transfer.sources import delimited, layout, user_columns
from follows.transfer.sources.cells import is_uuid, quoted
from follows.transfer.sources.columns import find
from follows.transfer.sources.tables import Reject, Row, Table
from follows.transfer.sources.texts import Text, is_data
from follows.transfer.sources.vocabulary import USER_KEY

_ID_AND_NAME = re.compile(r"\s*([0-9]+)(?:\s*[,;|\t]|\s)\s*(.*?)\s*")


def table(text: Text, options: Options) -> Table:
    laid_out = layout.of(text, lambda row: user_columns.is_header(row, options))
    found, name = delimited.table(text, laid_out), text.name
    first = layout.sample_of(text)
    sample = [line for line in first if is_data(line)]
    # Read as an id and a name, these would make a public name of an e-mail address or worse.
    rows = [[cell for cell in row if cell] for row in laid_out.rows]
    wide = sum(len(row) > 2 or is_uuid(row[0]) for row in rows if len(row) > 1)
    has_header = (
        user_columns.is_header(found.columns, options) or find(found.columns, USER_KEY) == 0
    )
    is_wide = laid_out.separator != layout.BLANKS and wide * 2 > len(sample)
    if has_header or is_wide or options.user_name_column:
        return found
    with_ids = sum(bool(_ID_AND_NAME.fullmatch(line.strip())) for line in sample) * 2 > len(sample)
    # A title would shift every name, and shows here.
    shown = (f", so user {n} is {quoted(s.strip())}" for n, s in enumerate(first, 1) if s.strip())
    text.notes.append(
        f"Each line of {name} is an id, then a name."
        if with_ids
        else f"Line N of {name} names user N{next(shown, '')}."
    )

    def read(wanted: Sequence[int], _: Reject) -> Iterator[Row]:
        for number, line in enumerate(text.lines(), 1):
            if is_data(line) if with_ids else line.strip():
                row = _id_and_name(line) if with_ids else (str(number), line)
                yield number, *[row[place] for place in wanted]

    return Table(name, ["id", "name"], read)


def _id_and_name(line: str) -> tuple[str, str]:
    match = _ID_AND_NAME.fullmatch(line)
    if not match:
        return line, ""
    key, name = match.groups()
    is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
    return key, name[1:-1].replace('""', '"') if is_quoted else name
