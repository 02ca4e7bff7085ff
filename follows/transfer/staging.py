"""Copies a source into the workspace: its follows as `source_rows`, its users as `members`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from more_itertools import chunked

from follows import text
from follows.accounts.users import LONGEST_BIO, LONGEST_EXTERNAL_ID, LONGEST_NAME
from follows.transfer.conditions import Conditions, Test, value_of
from follows.transfer.options import Options
from follows.transfer.sources import columns, user_columns
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource, Reject, Row, Table, cell_text, listed, quoted
from follows.transfer.sources.times import Times
from follows.transfer.sources.user_columns import UserColumns
from follows.transfer.sources.vocabulary import NO, USER_STANDING, YES, folded
from follows.transfer.summary import AboutUser, LeftOut, remarking
from follows.transfer.workspace import BATCH, Spool, Workspace

_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,490}")
_NO_KEY = frozenset(("", "NULL", "\\N"))
_ROW_COUNT = "SELECT (SELECT count(*) FROM source_rows) + (SELECT count(*) FROM remarks)"
_HOLDS_NUMBERS = r"""
    SELECT avg(regexp_full_match(follower, '\d+([.,]00?)?')::INT) > 0.5
    FROM (FROM source_rows LIMIT 5000)
"""


class Staged(NamedTuple):
    """The two tables, by the names that remarks give them."""

    follows: str
    users: str | None
    rows: int
    # The table of users knows them by handle alone.
    listed_by_handle: bool


def stage(work: Workspace, source: Source, options: Options) -> Staged:
    follows, users, notes, declared_key = source
    numbers = {"line": "BIGINT", "time": "BIGINT"}
    with (
        remarking(work) as remarks,
        work.filling("source_rows", **numbers, follower="TEXT", followee="TEXT") as spool,
    ):
        _copy_follows(follows, options, notes, spool, remarks)
    if not (rows := work.scalar(_ROW_COUNT)):
        raise BadSource(f"{follows.name} holds no follows.")
    if not users and (options.user_suspended or options.user_deleted):
        raise BadSource("--user-suspended and --user-deleted need users: see --names.")

    by_number = options.keys in (None, "id") and bool(work.scalar(_HOLDS_NUMBERS))
    places = user_columns.of(users, options, declared_key, by_number) if users else None
    texts = dict.fromkeys(("spelling", "name", "handle", "portrait", "bio", "status"), "TEXT")
    with (
        remarking(work) as remarks,
        work.filling("members", **numbers, **texts, private="BOOLEAN") as spool,
    ):
        if users and places:
            spool(_members(users, places, options, notes, remarks))
    by_handle = places is not None and places.key is not None and places.key == places.handle
    return Staged(follows.name, users.name if users else None, rows, by_handle)


def _copy_follows(
    table: Table, options: Options, notes: list[str], spool: Spool, remarks: Spool
) -> None:
    ends = columns.ends(table, options)
    time = columns.time(table, ends, options)
    one, other, when = (n is not None and listed(table.columns[n]) for n in (*ends, time))
    start = f"{table.name} has no header. It was read" if table.sample else f"{table.name} was read"
    end = f"with the time in column {when}" if when else "with no times (see --time-column)"
    notes.insert(0, f"{start} as follower (column {one}), then followee (column {other}), {end}.")
    if doubt := columns.contradiction(table, ends):
        notes.append(f"Warning: {doubt}")

    times = _times(table, time, options, notes)
    reject, leave_out = (_remark(remarks, table, kind) for kind in ("unreadable", "not-a-follow"))
    wanted = [*ends] if time is None else [*ends, time]
    rows = Conditions(table, options.where, ends, notes).rows(wanted, reject, leave_out)
    for batch in chunked(rows, BATCH):
        lines, *cells = zip(*batch, strict=True)
        followers, followees = _keys(cells[0]), _keys(cells[1])
        seconds = [0] * len(lines) if time is None else times.seconds(lines, cells[2])
        read = zip(lines, seconds, followers, followees, strict=True)
        if _are_keys(followers + followees) and None not in seconds:
            spool(read)
            continue
        for row, written in zip(read, batch, strict=True):
            no_time = row[1] is None and f"{quoted(written[-1])} is not a time"
            if (
                reason := _key_fault("follower", row[2])
                or _key_fault("followee", row[3])
                or no_time
            ):
                reject(row[0], reason)
            else:
                spool([row])


def _members(
    table: Table, places: UserColumns, options: Options, notes: list[str], remarks: Spool
) -> Iterator[Row]:
    given = {"deleted": options.user_deleted, "suspended": options.user_suspended}
    tests = {status: Test(table, condition) for status, condition in given.items() if condition}
    wanted = [*places, *(test.place for test in tests.values())]
    notes[1:1] = _reading_of_users(table, places, wanted)
    times, reject = _times(table, places.time, options, notes), _remark(remarks, table)
    counts = Counter({f"Users that are {status}": 0 for status in tests})
    for batch in chunked(_user_rows(table, wanted, reject), BATCH):
        lines, keys, names, handles, portraits, bios, flags, joined, *tested = zip(
            *batch, strict=True
        )
        texts = [_texts(cells) for cells in (names, handles, portraits, bios)]
        if table.is_text:
            texts = [["" if cell in _NO_KEY else cell for cell in cells] for cells in texts]
        seconds = [0] * len(lines) if places.time is None else times.seconds(lines, joined)
        for line, time, key, flag, name, handle, portrait, bio, *cells in zip(
            lines, seconds, _keys(keys), flags, *texts, *tested, strict=True
        ):
            if reason := _key_fault("id", key):
                reject(line, reason)
                continue
            status = "active"
            for (meant, test), cell in zip(tests.items(), cells, strict=True):
                if status == "active" and test.holds(value_of(cell)):
                    status = meant
                    counts[f"Users that are {status}"] += 1
            if time is None:
                counts["Sign-up times that cannot be read, and became the present"] += 1
            if portrait and not _WEB_ADDRESS.fullmatch(portrait):
                counts["Portraits that are no http(s) address, and were left out"] += 1
                portrait = ""
            if (short := text.cut(name := _visible(name), LONGEST_NAME)) != name:
                counts[f"Names that were cut to {LONGEST_NAME} characters"] += 1
            if "\ufffd" in name:
                counts["Names with bytes that are not text (see --encoding)"] += 1
            if (private := bool(flag) and value_of(flag) not in NO) and value_of(flag) not in YES:
                counts["Privacy flags that cannot be read, and became private"] += 1
            handle = handle and _visible(handle)[:LONGEST_NAME]
            bio = bio and text.paragraphs("bio", text.cut(bio, LONGEST_BIO), LONGEST_BIO)
            yield line, time, key, short.rstrip(), handle, portrait, bio, status, private
    notes += [f"{what}: {number:,}." for what, number in counts.items()]


def _user_rows(table: Table, wanted: list[int | None], reject: Reject) -> Iterator[Row]:
    """A column that the table lacks is empty, but for the key, which is the row's number."""
    numbers = count(1)
    present = [place for place in wanted if place is not None]
    sources = [-1 if place is None else present.index(place) + 1 for place in wanted]
    sources[0] = -2 if wanted[0] is None else sources[0]
    # A row that cannot be read has its number too.
    for row in table.read(present, lambda line, why: (next(numbers), reject(line, why))):
        cells = (*row, next(numbers), "")
        yield row[0], *map(cells.__getitem__, sources)


def _reading_of_users(table: Table, places: UserColumns, wanted: list[int | None]) -> Iterator[str]:
    read = [table.columns[n] for n in dict.fromkeys(wanted[1:]) if n not in (None, places.key)]
    details = f", with {listed(*read)}" if read else ""
    if places.key is None:
        yield f"Users were read from {table.name}{details}, and numbered in order."
    elif table.columns != ["id", "name"]:
        key = listed(table.columns[places.key])
        yield f"Users were read from {table.name}, by its column {key}{details}."
    if places.name is None and places.handle is None:
        yield f"Warning: no column of {table.name} is known to hold names (see --user-name-column)."
    if unread := [c for c in table.columns if USER_STANDING.fullmatch(folded(c)) and c not in read]:
        yield (
            f"Warning: {listed(*unread)} of {table.name} is not read. If it marks users who are "
            "not active, name it with --user-suspended or --user-deleted."
        )


def _remark(
    remarks: Spool, table: Table, kind: LeftOut | AboutUser = "unreadable-member"
) -> Reject:
    return lambda line, reason: remarks([(table.name, line, kind, reason)])


def _times(table: Table, place: int | None, options: Options, notes: list[str]) -> Times:
    zone = table.zones.get(-1 if place is None else place)
    if zone and options.timezone is not Options.timezone:
        notes.append(f"The source states its own zone for {table.name}, so --timezone is not used.")
    return Times(zone or options.timezone, options.date_order, notes)


def _texts(cells: Sequence[Any]) -> list[str]:
    try:
        return list(map(str.strip, cells))
    except TypeError:
        return [cell_text(cell).strip() for cell in cells]


def _keys(cells: Sequence[Any]) -> list[str]:
    """Full-width letters, or an accent stored apart from its letter, do not make another user."""
    keys = _texts(cells)
    return keys if "".join(keys).isascii() else [unicodedata.normalize("NFKC", k) for k in keys]


def _visible(typed: str) -> str:
    line = text.one_line(typed)
    return line if line[:1].isascii() or not text.is_blank(line) else ""


def _are_keys(cells: list[str]) -> bool:
    """`_key_fault` for a whole batch at once."""
    short = max(map(len, cells), default=0) <= LONGEST_EXTERNAL_ID
    return short and _NO_KEY.isdisjoint(cells) and "".join(cells).isprintable()


def _key_fault(role: str, cell: str) -> str | None:
    if cell in _NO_KEY:
        return f"it has no {role}"
    if len(cell) > LONGEST_EXTERNAL_ID:
        return f"the {role} is longer than {LONGEST_EXTERNAL_ID} characters"
    return None if cell.isprintable() else f"the {role} {quoted(cell)} has an invisible character"
