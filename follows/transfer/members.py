"""Reads a source's table of users, whose rows are its members."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

from more_itertools import chunked

from follows.accounts import typed_text
from follows.accounts.users import LONGEST_BIO, LONGEST_NAME
from follows.common import text
from follows.transfer import keys
from follows.transfer.exporting import USER_COLUMNS, USER_FLAGS
from follows.transfer.options import BLANK, Condition, KeyKind, Options
from follows.transfer.sources import columns, user_columns
from follows.transfer.sources.cells import NO, YES, listed, value_of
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
    numbers, fields = count(1), ("line", *places, *others)
    rows = table.read([*places.values(), *others], skip)
    users = ({"key": next(numbers), **dict(zip(fields, row, strict=True))} for row in rows)
    for batch in chunked(users, BATCH):
        for place, values in others.items():
            values.add(user[place] for user in batch)
        lines, ids, joined = ([user.get(f, 0) for user in batch] for f in ("line", "key", "time"))
        seconds: list[int | None] = []
        with source.questions.gathered(table):
            seconds = times.seconds(lines, joined)
        for user, key, time in zip(batch, keys.of(ids), seconds, strict=False):
            if reason := keys.fault("id", key):
                reject(user["line"], reason)
                continue
            user.update({what: test.holds(user[what]) for what, test in tests.items()})
            status = "deleted" if user.get("deleted") else user.get("suspended") and "suspended"
            if status:
                counts[f"Users that are {status}"] += 1
            if time is None:
                counts["Sign-up times that cannot be read, and became the present"] += 1
            flags = [name in user and _is_set(user[name], counts) for name in USER_FLAGS]
            if flags[0] and status != "deleted":
                counts["Users that are private"] += 1
            yield user["line"], time, key, status or None, *_profile(user, table, counts), *flags
    source.notes += [f"{what}: {number:,}." for what, number in counts.items()]


def _is_set(cell: object, counts: Counter[str]) -> bool:
    flag = value_of(cell).lower()
    if flag not in NO and flag not in YES:
        counts["Privacy flags that cannot be read, and became private"] += 1
    return flag not in NO


def _profile(user: dict[Any, Any], table: Table, counts: Counter[str]) -> Row:
    cells = keys.texts([user.get(field, "") for field in _TEXTS])
    if "external_id" in user:
        cells = [*map(as_it_was, cells)]
    elif table.is_text:
        cells = ["" if cell in keys.MISSING else cell for cell in cells]
    name, handle, portrait, bio, external_id, kind = cells
    if portrait and not _WEB_ADDRESS.fullmatch(portrait):
        counts["Portraits that are no http(s) address, and were left out"] += 1
        portrait = ""
    if (short := text.cut(name := _visible(name), LONGEST_NAME)) != name:
        counts[f"Names that were cut to {LONGEST_NAME} characters"] += 1
    if "\ufffd" in name:
        counts["Names with bytes that are not text (see --encoding)"] += 1
    bio = bio and typed_text.paragraphs("bio", text.cut(bio, LONGEST_BIO), LONGEST_BIO)
    handle = handle and text.cut(_visible(handle), LONGEST_NAME)
    return short.rstrip(), handle, portrait, bio, external_id, kind.lower()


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
    if not places.keys() & {"name", "handle"}:
        yield f"Warning: no column of {table.name} is known to hold names (see --user-name-column)."


def _visible(typed: str) -> str:
    line = text.one_line(typed)
    return line if line[:1].isascii() or not text.is_blank(line) else ""
