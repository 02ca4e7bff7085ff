"""Which table holds the follows, which holds the users, and what each column means."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from follows.transfer.options import Options
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.tables import BadSource, Table, is_uuid, listed
from follows.transfer.sources.times import looks_like_time
from follows.transfer.sources.vocabulary import folded

NONE = "none"
_NAME_THE_ENDS = "Name the columns with --follower-column and --followee-column."


class FollowColumns(NamedTuple):
    follower: int
    followee: int
    time: int | None


class UserColumns(NamedTuple):
    key: int
    name: int | None
    handle: int | None
    portrait: int | None
    bio: int | None
    private: int | None
    time: int | None


def is_follows_header(row: list[str], options: Options) -> bool:
    given = [c for c in (options.follower_column, options.followee_column) if c and not c.isdigit()]
    if given:
        return all(_find(row, [folded(name)]) is not None for name in given)
    return _ends(row) is not None


def is_users_header(row: list[str], options: Options) -> bool:
    keys, names = (
        [folded(given)] if given and not given.isdigit() else usual
        for given, usual in (
            (options.user_id_column, words.USER_KEY),
            (options.user_name_column, words.USER_NAME),
        )
    )
    return sum(_find(row, known) is not None for known in (keys, names, words.USER_HANDLE)) > 1


def follows_table(tables: Sequence[Table], options: Options) -> Table:
    if options.table:
        return _named_table(tables, options.table)
    fitting = [table for table in tables if is_follows_header(table.columns, options)]
    usual = [table for table in tables if _bare_name(table) in words.FOLLOW_TABLES]
    # A table of messages or payments has a "from" and a "to" as well.
    evident = [t for t in fitting if any("follow" in folded(n) for n in (t.name, *t.columns))]
    found = [table for table in fitting if table in usual] or evident or usual or tables
    if len(found) != 1:
        names = listed([table.name for table in found])
        raise BadSource(f"Say with --table which of these holds the follows: {names}.")
    return found[0]


def users_table(tables: Sequence[Table], follows: Table, options: Options) -> Table | None:
    if options.users_table:
        return None if options.users_table == NONE else _named_table(tables, options.users_table)
    fitting = [t for t in tables if t is not follows and is_users_header(t.columns, options)]
    legacy = [table for table in fitting if _find(table.columns, ["usernickname"]) is not None]
    found = legacy or [table for table in fitting if _bare_name(table) in words.USER_TABLES]
    if len(found) > 1:
        names = listed([table.name for table in found])
        raise BadSource(f"Say with --users-table which of these holds the users: {names}.")
    return found[0] if found else None


def of_follows(table: Table, options: Options) -> FollowColumns:
    if len(table.columns) < 2:
        raise BadSource(
            f"{table.name} holds no follows: a row needs a follower and a followee, with a comma, "
            "semicolon, tab, bar or space between them."
        )
    if options.follower_column and options.followee_column:
        ends = named(table, options.follower_column), named(table, options.followee_column)
    elif options.follower_column or options.followee_column:
        raise BadSource("Give --follower-column and --followee-column together.")
    elif table.sample is not None:
        _refuse_row_numbers(table.name, table.sample)
        _refuse_sentences(table.name, table.sample)
        ends = 0, 1
    elif found := _ends(table.columns):
        ends = found
    else:
        raise _no_direction(table)
    if ends[0] == ends[1]:
        raise BadSource("The follower and the followee cannot be the same column.")
    return FollowColumns(*ends, _time_column(table, ends, options))


def of_users(table: Table, options: Options) -> UserColumns:
    names = table.columns
    handle = _find(names, words.USER_HANDLE)
    key = named(table, options.user_id_column) if options.user_id_column else _user_key(names)
    if key is None:
        raise BadSource(
            f"Say with --user-id-column which column of {table.name} ({listed(names)}) the "
            "follows refer to."
        )
    name = options.user_name_column
    others = (words.USER_PORTRAIT, words.USER_BIO, words.USER_PRIVATE, words.USER_TIME)
    return UserColumns(
        key,
        named(table, name) if name else _find(names, words.USER_NAME),
        handle,
        *(_find(names, known) for known in others),
    )


def unread_tables(tables: Sequence[Table]) -> list[str]:
    """Those that seem to hold blocks or requests."""
    return [table.name for table in tables if words.UNREAD_TABLES.fullmatch(_bare_name(table))]


def _user_key(names: Sequence[str]) -> int | None:
    """Beside a `user_id`, an `id` may only number the rows of a table of profiles."""
    user_id = _find(names, ["userid", "memberid"])
    if user_id is not None and _find(names, ["id"]) is not None:
        return None if _find(names, ["usernickname"]) is None else user_id
    return _find(names, words.USER_KEY + words.USER_HANDLE)


def _find(columns: Sequence[str], known: Sequence[str]) -> int | None:
    present = [folded(column) for column in columns]
    return next((present.index(name) for name in known if name in present), None)


def _ends(columns: Sequence[str]) -> tuple[int, int] | None:
    for followers, followees in words.PAIRS:
        # An id is a better key than a name that stands beside it.
        one, other = (_find(columns, sorted(k, key=_is_not_id)) for k in (followers, followees))
        if one is not None and other is not None:
            return one, other
    return None


def _no_direction(table: Table) -> BadSource:
    advice = _NAME_THE_ENDS
    if line := table.header_line:
        advice += f" If line {line} is a title, remove it. If it is a follow, add a header."
    names = listed(table.columns)
    return BadSource(f"The columns of {table.name} ({names}) do not say who follows whom. {advice}")


def _is_not_id(name: str) -> bool:
    return not name.endswith("id")


def _time_column(table: Table, ends: tuple[int, int], options: Options) -> int | None:
    if options.time_column:
        return None if options.time_column == NONE else named(table, options.time_column)
    if table.sample is None:
        others = ["" if place in ends else name for place, name in enumerate(table.columns)]
        return _find(others, words.TIME)
    for place in range(len(table.columns)):
        cells = [row[place] for row in table.sample if row[place:] and row[place] not in ("", "0")]
        if place not in ends and sum(map(looks_like_time, cells)) * 2 > len(cells):
            return place
    return None


def _refuse_row_numbers(name: str, sample: list[list[str]]) -> None:
    """A table saved without its header begins with the row's id, which is not a follower."""
    rows = [row for row in sample if len(row) > 2]
    firsts, seconds, thirds = ([row[place] for row in rows] for place in range(3))
    numbers = [int(cell) for cell in firsts if cell.isdecimal() and len(cell) < 20]
    # PostgreSQL puts new rows into the gaps that deleted ones left.
    counts_up = sum(a < b for a, b in pairwise(numbers)) >= 0.8 * (len(rows) - 1)
    names_rows = len(set(firsts)) == len(rows) > 2 and (counts_up or all(map(is_uuid, firsts)))
    is_a_key = all(is_uuid(c) or (c.isdecimal() and not looks_like_time(c)) for c in thirds)
    if names_rows and len(set(thirds)) > 1 and (is_a_key or set(seconds) & set(thirds)):
        raise BadSource(
            f"{name} has no header, and its first column may number the rows. Name the columns, "
            "as in --follower-column 2 --followee-column 3."
        )


def _refuse_sentences(name: str, sample: list[list[str]]) -> None:
    """A third word may be the followee, half of a name, or a sign that this is no graph at all."""
    wordy = [row for row in sample if row[2:] and all(cell.isalpha() for cell in row[:3])]
    if len(wordy) * 2 > len(sample):
        raise BadSource(f"{name} has no header, and three or more words in a row. {_NAME_THE_ENDS}")


def named(table: Table, column: str) -> int:
    place = _find(table.columns, [folded(column)])
    if place is None and column in map(str, range(1, len(table.columns) + 1)):
        return int(column) - 1
    if place is None:
        raise BadSource(f"{table.name} has no column {column}. It has: {listed(table.columns)}.")
    return place


def _bare_name(table: Table) -> str:
    return folded(table.name.rpartition(".")[2])


def _named_table(tables: Sequence[Table], name: str) -> Table:
    found = [table for table in tables if table.name == name] or [
        table for table in tables if _bare_name(table) == folded(name)
    ]
    if len(found) != 1:
        names = listed([table.name for table in found or tables])
        raise BadSource(f"There is no single table named {name}. There are: {names}.")
    return found[0]
