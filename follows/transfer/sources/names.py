"""The file of --names: a table of users with a header, "id name" lines, or a name a line."""

import re
from collections.abc import Iterator, Sequence

from follows.transfer.options import Options
from follows.transfer.sources import columns, delimited, layout
from follows.transfer.sources.tables import (
    BadSource,
    Batch,
    Table,
    is_uuid,
    numbered_batches,
    quoted,
)
from follows.transfer.sources.vocabulary import USER_HANDLE, USER_KEY, USER_NAME, folded

_ID_AND_NAME = re.compile(r"\s*([0-9]+)(?:\s*[,;|\t]|\s)\s*(.*?)\s*")


def table(name: str, lines: delimited.Lines, options: Options, notes: list[str]) -> Table:
    def is_header(row: list[str]) -> bool:
        return columns.is_users_header(row, options)

    found = delimited.table(name, lines, is_header)
    if is_header(found.columns) or options.user_name_column:
        return found
    sample = [line for line in layout.sample_of(lines()) if layout.is_data(line)]
    has_header = len(found.columns) > 1 and folded(found.columns[0]) in USER_KEY
    if has_header or sum(map(_is_a_row_of_a_table, sample)) * 2 > len(sample):
        raise BadSource(
            f"{name} has several columns, and no header that says which is the name. Say with "
            "--user-id-column and --user-name-column, which take a name or a number from 1."
        )
    if sample and folded(sample[0]) in USER_KEY + USER_NAME + USER_HANDLE:
        raise BadSource(
            f"{name} begins with the header {quoted(sample[0].strip())} and has one column. "
            "Give it the columns id and name, or remove that line so that line N names user N."
        )
    with_ids = sum(bool(_ID_AND_NAME.fullmatch(line.strip())) for line in sample) * 2 > len(sample)
    notes.append(
        f"Each line of {name} is an id, then a name."
        if with_ids
        else f"Line N of {name} names user N{_first_user(lines)}."
    )

    def read(wanted: Sequence[int]) -> Iterator[Batch]:
        rows = (
            _id_and_name(line) if with_ids else (number, line)
            for number, line in enumerate(lines(), 1)
        )
        for numbers, (keys, names), _ in numbered_batches(rows, (0, 1)):
            kept = [n for n, key in enumerate(keys) if names[n].strip() or (with_ids and key)]
            both = [[keys[n] for n in kept], [names[n] for n in kept]]
            yield Batch([numbers[n] for n in kept], [both[place] for place in wanted])

    return Table(name, ["id", "name"], read)


def _is_a_row_of_a_table(line: str) -> bool:
    """Read as an id and a name, it would make a public name of an e-mail address or worse."""
    for separator in ",;|\t":
        cells = [cell for cell in layout.cells(line, separator) if cell]
        if len(cells) > 2 or (len(cells) == 2 and is_uuid(cells[0])):
            return True
    return False


def _first_user(lines: delimited.Lines) -> str:
    """A title would shift every name, and shows here."""
    for number, line in enumerate(layout.sample_of(lines()), 1):
        if line.strip():
            return f", so user {number} is {quoted(line.strip())}"
    return ""


def _id_and_name(line: str) -> tuple[str, str]:
    match = _ID_AND_NAME.fullmatch(line)
    if not match:
        return line.strip() if layout.is_data(line) else "", ""
    key, name = match.groups()
    is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
    return key, name[1:-1].replace('""', '"') if is_quoted else name
