"""Reads a source's table of users, whose rows are its members."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count

from more_itertools import chunked

from follows.accounts import typed_text
from follows.accounts.users import LONGEST_BIO, LONGEST_NAME
from follows.common import text
from follows.transfer import keys
from follows.transfer.exporting import USER_COLUMNS, USER_FLAGS
from follows.transfer.options import BLANK, NONE, Condition, KeyKind, Options
from follows.transfer.sources import columns, user_columns
from follows.transfer.sources.cells import NO, YES, listed, value_of
from follows.transfer.sources.choosing import JOIN_THEM
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource, Row, Table
from follows.transfer.sources.times import Times
from follows.transfer.sources.values import Values, could_be_a_flag
from follows.transfer.sources.vocabulary import folded
from follows.transfer.spreadsheets import as_it_was
from follows.transfer.workspace import BATCH, Spool

_TEXTS = ("name", "handle", "portrait", "bio", "external_id", "kind")
COLUMNS = {
    **dict.fromkeys(("line", "time"), "BIGINT"),
    **dict.fromkeys(("spelling", "status", *_TEXTS), "TEXT"),
    **dict.fromkeys(USER_FLAGS, "BOOLEAN"),
}
_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,490}")


def copy(
    source: Source, options: Options, by_number: bool, spool: Spool, remarks: Spool
) -> KeyKind | None:
    """Returns "handle" if the table knows its users by nothing else."""
    given = {
        "deleted": options.user_deleted,
        "suspended": options.user_suspended,
        "private": options.user_private,
    }
    if not (table := source.users):
        source.notes.append("No users were read (see --names), so all new ones are public.")
        if any(given.values()):
            source.questions.ask()
            raise BadSource("--user-private and its like need a table of users: see --names.")
        return None
    places = user_columns.details(table, options)
    if {*map(folded, USER_COLUMNS)} <= {*map(folded, table.columns)}:
        # In any other table than our own export, these names may mean anything.
        places |= {n: columns.named(table, n) for n in ("external_id", "kind", *USER_FLAGS)}
        given["suspended"] = given["suspended"] or Condition("status", ("suspended",))
    with source.questions.gathered(table):
        if (key := user_columns.key(table, options, source.user_key, by_number)) is not None:
            places["key"] = key
    if not (places.keys() & {"name", "handle"} or options.user_name_column):
        doubt = f"Which column of {table.name} holds the names, or {NONE}?"
        doubt += f" Are they in another table? {JOIN_THEM}." if table.references else ""
        source.questions.add(table, doubt, ["--user-name-column", BLANK])
    tests = {what: columns.Test(table, test) for what, test in given.items() if test}
    places |= {what: test.place for what, test in tests.items()}
    unread = [place for place in range(len(table.columns)) if place not in places.values()]
    others = {place: Values() for place in unread if place not in columns.ignored(table, options)}

    source.notes[1:1] = _reading(table, places, unread)
    spool(_members(source, table, options, places, tests, others, remarks))
    for place, values in others.items():
        if could_be_a_flag(table.columns[place], values):
            doubt = (
                f"{source.questions.holding(table, place, values)} Name it with --ignore, or with "
                "--user-private, --user-suspended or --user-deleted, which also take NAME=VALUE."
            )
            source.questions.add(table, doubt, [f"--{BLANK}", columns.spelled(table, place)])
    return "handle" if places.get("key", -1) in (places.get("handle"), places.get("name")) else None


def _members(
    source: Source,
    table: Table,
    options: Options,
    places: dict[str, int],
    tests: dict[str, columns.Test],
    others: dict[int, Values],
    remarks: Spool,
) -> Iterator[Row]:
    def reject(line: int, reason: str) -> None:
        remarks([(table.name, line, "unreadable-member", reason)])

    def skip(line: int, reason: str) -> None:
        next(numbers)
        reject(line, reason)

    times = Times(table, places.get("time"), options, source.notes)
    counts = Counter({f"Users that are {what}": 0 for what in (*tests, "private")})
    # A row that cannot be read has its number too.
    numbers = count(1)
    fields: list[str | int] = ["number", "line", *places, *others]
    rows = ((next(numbers), *row) for row in table.read([*places.values(), *others], skip))
    for batch in chunked(rows, BATCH):
        cells: dict[str | int, Row] = dict(zip(fields, zip(*batch, strict=True), strict=True))
        for place, values in others.items():
            values.add(cells[place])
        cells |= {what: [*map(test.holds, cells[what])] for what, test in tests.items()}
        nothing = [None] * len(batch)
        seconds: Row = nothing
        with source.questions.gathered(table):
            seconds = times.seconds(cells["line"], cells.get("time", [0] * len(batch)))
        if unreadable := seconds.count(None):
            counts["Sign-up times that cannot be read, and became the present"] += unreadable
        marks = (cells.get(what, nothing) for what in ("deleted", "suspended"))
        statuses = [*map(_status, *marks)]
        details = [
            [_detail(field, cell, counts) for cell in _texts(table, cells, field)]
            if field in cells
            else nothing
            for field in (*_TEXTS, *USER_FLAGS)
        ]
        counts.update(f"Users that are {status}" for status in statuses if status)
        private = zip(details[len(_TEXTS)], statuses, strict=True)
        counts["Users that are private"] += sum(bool(p) for p, s in private if s != "deleted")
        ids = keys.of(cells.get("key", cells["number"]))
        for row in zip(cells["line"], seconds, ids, statuses, *details, strict=True):
            if reason := keys.fault("id", row[2]):
                reject(row[0], reason)
            else:
                yield row
    source.notes += [f"{what}: {number:,}." for what, number in counts.items()]


def _status(is_deleted: bool | None, is_suspended: bool | None) -> str | None:
    return "deleted" if is_deleted else "suspended" if is_suspended else None


def _texts(table: Table, cells: dict[str | int, Row], field: str) -> list[str]:
    texts = keys.texts(cells[field])
    if "external_id" in cells:
        return [*map(as_it_was, texts)]
    return ["" if cell in keys.MISSING else cell for cell in texts] if table.is_text else texts


def _detail(field: str, cell: str, counts: Counter[str]) -> str | bool:
    """Fits a cell to what a profile can hold, and counts what had to change."""
    if field in ("name", "handle"):
        line = text.one_line(cell)
        cell = text.cut(line, LONGEST_NAME).rstrip()
        if field == "name" and cell != line:
            counts[f"Names that were cut to {LONGEST_NAME} characters"] += 1
        if "\ufffd" in cell:
            counts["Names with bytes that are not text (see --encoding)"] += 1
        return cell if cell[:1].isascii() or not text.is_blank(cell) else ""
    if field in USER_FLAGS:
        if (flag := value_of(cell).lower()) not in NO and flag not in YES:
            counts["Privacy flags that cannot be read, and became private"] += 1
        return flag not in NO
    if field == "portrait" and cell and not _WEB_ADDRESS.fullmatch(cell):
        counts["Portraits that are no http(s) address, and were left out"] += 1
        return ""
    if field == "bio" and cell:
        return typed_text.paragraphs("bio", text.cut(cell, LONGEST_BIO), LONGEST_BIO)
    return cell.lower() if field == "kind" else cell


def _reading(table: Table, places: dict[str, int], unread: list[int]) -> Iterator[str]:
    key = places.get("key")
    read = [table.columns[n] for n in dict.fromkeys(places.values()) if n != key]
    details = f", with {listed(*read)}" if read else ""
    if key is None:
        yield f"Users were read from {table.name}{details}, and numbered in order."
    elif table.columns != ["id", "name"]:
        by = listed(table.columns[key])
        yield f"Users were read from {table.name}, by its column {by}{details}."
    if unread:
        yield f"Columns of {table.name} not read: {listed(*(table.columns[n] for n in unread))}."
