"""Copies a source into the workspace: its follows as `source_rows`, its users as `members`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

from more_itertools import chunked

from follows.accounts import external_ids, typed_text
from follows.accounts.users import LONGEST_BIO, LONGEST_NAME
from follows.common import text
from follows.transfer.conditions import Conditions, Test, value_of
from follows.transfer.options import Options
from follows.transfer.sources import columns, user_columns
from follows.transfer.sources.cells import NO, YES, cell_text, listed, quoted
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource, Reject, Row, Table
from follows.transfer.sources.times import Times
from follows.transfer.sources.user_columns import Places
from follows.transfer.sources.vocabulary import USER_STANDING, USER_UNREAD, folded
from follows.transfer.summary import AboutUser, LeftOut, remarking
from follows.transfer.workspace import BATCH, Spool, Workspace

# Persian and emoji need these inside a word.
_JOINER = re.compile("(?<=[^\x00-\x7f])[\u200c\u200d](?=.)")
_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,490}")
_NO_KEY = frozenset(("", "NULL", "\\N"))
_PROFILE_TEXTS = ("name", "handle", "portrait", "bio")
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
    places = user_columns.of(users, options, declared_key, by_number) if users else {}
    texts = dict.fromkeys(("spelling", "status", *_PROFILE_TEXTS), "TEXT")
    with (
        remarking(work) as remarks,
        work.filling("members", **numbers, **texts, private="BOOLEAN") as spool,
    ):
        if users:
            spool(_members(users, places, options, notes, remarks))
    by_handle = "key" in places and places["key"] == places.get("handle")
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
        # `zip` would make an iterator of each row, and keep the garbage collector busy.
        lines, *cells = ([*map(itemgetter(n), batch)] for n in range(len(wanted) + 1))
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
    table: Table, places: Places, options: Options, notes: list[str], remarks: Spool
) -> Iterator[Row]:
    given = {"deleted": options.user_deleted, "suspended": options.user_suspended}
    tests = {status: Test(table, condition) for status, condition in given.items() if condition}
    places = places | {status: test.place for status, test in tests.items()}
    notes[1:1] = _reading_of_users(table, places)
    times, reject = _times(table, places.get("time"), options, notes), _remark(remarks, table)
    counts = Counter({f"Users that are {status}": 0 for status in tests})
    # A row that cannot be read has its number too.
    numbers, fields = count(1), ("line", *places)
    rows = table.read([*places.values()], lambda line, why: (next(numbers), reject(line, why)))
    users = ({"key": next(numbers), **dict(zip(fields, row, strict=True))} for row in rows)
    for batch in chunked(users, BATCH):
        lines, keys, joined = ([user.get(f, 0) for user in batch] for f in ("line", "key", "time"))
        for user, key, time in zip(batch, _keys(keys), times.seconds(lines, joined), strict=True):
            if reason := _key_fault("id", key):
                reject(user["line"], reason)
                continue
            marks = [status for status in tests if tests[status].holds(value_of(user[status]))]
            if status := marks[0] if marks else None:
                counts[f"Users that are {status}"] += 1
            if time is None:
                counts["Sign-up times that cannot be read, and became the present"] += 1
            yield user["line"], time, key, status, *_profile(user, table.is_text, counts)
    notes += [f"{what}: {number:,}." for what, number in counts.items()]


def _profile(user: dict[str, Any], is_text: bool, counts: Counter[str]) -> Row:
    cells = _texts([user.get(field, "") for field in _PROFILE_TEXTS])
    name, handle, portrait, bio = ["" if is_text and cell in _NO_KEY else cell for cell in cells]
    if portrait and not _WEB_ADDRESS.fullmatch(portrait):
        counts["Portraits that are no http(s) address, and were left out"] += 1
        portrait = ""
    if (short := text.cut(name := _visible(name), LONGEST_NAME)) != name:
        counts[f"Names that were cut to {LONGEST_NAME} characters"] += 1
    if "\ufffd" in name:
        counts["Names with bytes that are not text (see --encoding)"] += 1
    flag = value_of(user["private"]) if "private" in user else ""
    if flag not in NO and flag not in YES:
        counts["Privacy flags that cannot be read, and became private"] += 1
    bio = bio and typed_text.paragraphs("bio", text.cut(bio, LONGEST_BIO), LONGEST_BIO)
    handle = handle and text.cut(_visible(handle), LONGEST_NAME)
    return short.rstrip(), handle, portrait, bio, flag not in NO


def _reading_of_users(table: Table, places: Places) -> Iterator[str]:
    key = places.get("key")
    read = [table.columns[n] for n in dict.fromkeys(places.values()) if n != key]
    details = f", with {listed(*read)}" if read else ""
    if key is None:
        yield f"Users were read from {table.name}{details}, and numbered in order."
    elif table.columns != ["id", "name"]:
        by = listed(table.columns[key])
        yield f"Users were read from {table.name}, by its column {by}{details}."
    if not places.keys() & {"name", "handle"}:
        yield f"Warning: no column of {table.name} is known to hold names (see --user-name-column)."
    if lost := [column for column in table.columns if folded(column) in USER_UNREAD]:
        yield (
            f"Warning: {listed(*lost)} of {table.name} is not read. Every new user is a person, "
            "who is in the directory and does not hide their lists."
        )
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
    return keys if "".join(keys).isascii() else [text.normalised(k) for k in keys]


def _visible(typed: str) -> str:
    line = text.one_line(typed)
    return line if line[:1].isascii() or not text.is_blank(line) else ""


def _are_keys(cells: list[str]) -> bool:
    """`_key_fault` for a whole batch at once."""
    short = max(map(len, cells), default=0) <= external_ids.LONGEST
    return short and _NO_KEY.isdisjoint(cells) and "".join(cells).isprintable()


def _key_fault(role: str, cell: str) -> str | None:
    if cell in _NO_KEY:
        return f"it has no {role}"
    if len(cell) > external_ids.LONGEST:
        return f"the {role} is longer than {external_ids.LONGEST} characters"
    if _JOINER.sub("", cell).isprintable():
        return None
    return f"the {role} {quoted(cell)} has an invisible character"
