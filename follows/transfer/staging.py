"""Copies a source into the workspace: its follows as `source_rows`, its users as `members`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Any, NamedTuple

from follows import text
from follows.accounts.users import LONGEST_BIO, LONGEST_EXTERNAL_ID, LONGEST_NAME
from follows.transfer.conditions import Conditions
from follows.transfer.options import Options
from follows.transfer.sources import columns
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource, Table, cell_text, listed, quoted
from follows.transfer.sources.times import Times
from follows.transfer.sources.vocabulary import USER_STANDING, folded
from follows.transfer.summary import remarking
from follows.transfer.workspace import Spool, Workspace

_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,490}")
_NO_KEY = frozenset(("", "NULL", "\\N"))
_YES = frozenset(("1", "1.0", "\x01", "t", "true", "y", "yes"))
_NO = frozenset(("0", "0.0", "\x00", "f", "false", "n", "no", "", "null", "\\n"))


class Staged(NamedTuple):
    """The two tables, by the names that remarks give them."""

    follows: str
    users: str | None
    rows: int
    # The table of users knows them by handle alone.
    listed_by_handle: bool


def stage(work: Workspace, source: Source, options: Options) -> Staged:
    follows, users, notes = source
    of_follows = columns.of_follows(follows, options)
    of_users = columns.of_users(users, options) if users else None
    notes.insert(0, _reading(follows, of_follows))
    if users and of_users and users.columns != ["id", "name"]:
        notes[1:1] = _reading_of_users(users, of_users)
    with remarking(work) as remarks:
        with work.filling(
            "source_rows", line="BIGINT", follower="TEXT", followee="TEXT", time="BIGINT"
        ) as spool:
            rows = _copy_follows(follows, of_follows, options, notes, spool, remarks)
        if not rows:
            raise BadSource(f"{follows.name} holds no follows.")
        texts = dict.fromkeys(("spelling", "name", "handle", "portrait", "bio"), "TEXT")
        with work.filling(
            "members", line="BIGINT", **texts, private="BOOLEAN", time="BIGINT"
        ) as spool:
            if users and of_users:
                spool.add_all(_members(users, of_users, options, notes, remarks))
    by_handle = of_users is not None and of_users.key == of_users.handle
    return Staged(follows.name, users.name if users else None, rows, by_handle)


def _reading(table: Table, places: columns.FollowColumns) -> str:
    follower, followee, time = (None if n is None else listed([table.columns[n]]) for n in places)
    start = f"{table.name} has no header. It was read" if table.sample else f"{table.name} was read"
    return f"{start} as follower (column {follower}), then followee (column {followee}), " + (
        f"with the time in column {time}." if time else "with no times (see --time-column)."
    )


def _reading_of_users(table: Table, places: columns.UserColumns) -> Iterator[str]:
    read = [table.columns[place] for place in dict.fromkeys(places) if place is not None]
    yield f"Users were read from {table.name}, by its column {listed(read[:1])}" + (
        f", with {listed(read[1:])}." if read[1:] else "."
    )
    if unread := [c for c in table.columns if USER_STANDING.fullmatch(folded(c))]:
        yield (
            f"Warning: {listed(unread)} of {table.name} is not read. Everyone in it becomes an "
            "active user, so suspend or delete afterwards those who are not."
        )


def _copy_follows(
    table: Table,
    places: columns.FollowColumns,
    options: Options,
    notes: list[str],
    spool: Spool,
    remarks: Spool,
) -> int:
    """Returns the number of rows, readable or not."""
    times = _times(table, places.time, options, notes)
    wanted = [place for place in places if place is not None]
    conditions, count = Conditions(table, options.where, wanted), 0
    for lines, cells, misfits in table.read(wanted + conditions.places):
        count += len(lines) + len(misfits)
        if unmet := conditions.unmet(cells[len(wanted) :]):
            remarks.add_all((table.name, lines[n], "not-a-follow", why) for n, why in unmet.items())
            kept = [n for n in range(len(lines)) if n not in unmet]
            lines, cells = [lines[n] for n in kept], [[one[n] for n in kept] for one in cells]
        remarks.add_all((table.name, line, "unreadable", reason) for line, reason in misfits)
        followers, followees = _keys(cells[0]), _keys(cells[1])
        seconds = [0] * len(lines) if places.time is None else times.seconds(lines, cells[2])
        if _are_keys(followers + followees) and None not in seconds:
            spool.add_columns([*map(str, lines)], followers, followees, [*map(str, seconds)])
            continue
        for place, row in enumerate(zip(lines, followers, followees, seconds, strict=True)):
            reason = _key_fault("follower", row[1]) or _key_fault("followee", row[2])
            if not reason and row[3] is None:
                reason = f"{quoted(cells[2][place])} is not a time"
            if reason:
                remarks.add(table.name, row[0], "unreadable", reason)
            else:
                spool.add(*row)
    return count


def _members(
    table: Table, places: columns.UserColumns, options: Options, notes: list[str], remarks: Spool
) -> Iterator[tuple[Any, ...]]:
    times = _times(table, places.time, options, notes)
    lost_portraits = lost_times = cut_names = garbled_names = odd_flags = 0
    for lines, cells, misfits in table.read([place for place in places if place is not None]):
        remarks.add_all((table.name, line, "unreadable-member", reason) for line, reason in misfits)
        given, blank = iter(cells), [""] * len(lines)
        keys, *texts, joined = (blank if place is None else next(given) for place in places)
        if table.is_text:
            texts = [["" if cell in _NO_KEY else cell for cell in column] for column in texts]
        seconds = [0] * len(lines) if places.time is None else times.seconds(lines, joined)
        lost_times += sum(time is None for time in seconds)
        for line, time, key, name, handle, portrait, bio, private in zip(
            lines, seconds, _keys(keys), *map(_texts, texts), strict=True
        ):
            if reason := _key_fault("id", key):
                remarks.add(table.name, line, "unreadable-member", reason)
                continue
            if portrait and not _WEB_ADDRESS.fullmatch(portrait):
                portrait, lost_portraits = "", lost_portraits + 1
            name = _visible(name)
            cut_names += len(name) > LONGEST_NAME
            garbled_names += "\ufffd" in name
            is_private = private.lower() not in _NO
            odd_flags += is_private and private.lower() not in _YES
            yield (
                line,
                key,
                name[:LONGEST_NAME].rstrip(),
                handle and _visible(handle)[:LONGEST_NAME],
                portrait,
                bio and text.paragraphs("bio", bio[:LONGEST_BIO], LONGEST_BIO),
                is_private,
                time,
            )
    losses = {
        "Portraits that are no http(s) address, and were left out": lost_portraits,
        "Sign-up times that cannot be read, and became the present": lost_times,
        f"Names that were cut to {LONGEST_NAME} characters": cut_names,
        "Names with bytes that are not text (see --encoding)": garbled_names,
        "Privacy flags that cannot be read, and became private": odd_flags,
    }
    notes += [f"{what}: {count:,}." for what, count in losses.items() if count]


def _times(table: Table, place: int | None, options: Options, notes: list[str]) -> Times:
    in_utc = place is not None and table.columns[place] in table.utc_columns
    return Times(UTC if in_utc else options.timezone, options.date_order, notes)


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
