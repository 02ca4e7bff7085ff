"""What each column of a table of users means."""

from collections.abc import Iterator, Sequence

from more_itertools import take

from follows.transfer.options import NONE, Options
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import cell_text, listed
from follows.transfer.sources.columns import find, named, spelled
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.vocabulary import folded

# By what each column means. With no "key", the users are numbered in order.
Places = dict[str, int]


def is_header(row: list[str], options: Options) -> bool:
    keys, names = (
        [folded(given)] if given and given != NONE and not given.isdigit() else usual
        for given, usual in (
            (options.user_id_column, words.USER_KEY),
            (options.user_name_column, words.USER_NAME),
        )
    )
    found = [find(row, known) is not None for known in (keys, names, words.USER_HANDLE)]
    return sum(found) > 1 or (any(found[1:]) and find(row, words.USER_DETAIL) is not None)


def of(table: Table, options: Options, declared: int | None, by_number: bool) -> Places:
    """`declared` is what a foreign key refers to. With `by_number`, follows hold numbers."""
    places = {field: find(table.columns, known) for field, known in words.USER_FIELDS.items()}
    if options.user_name_column:
        places["name"] = named(table, options.user_name_column)
    if not options.user_id_column:
        places["key"] = _key(table, by_number) if declared is None else declared
    elif options.user_id_column != NONE:
        places["key"] = named(table, options.user_id_column)
    return {field: place for field, place in places.items() if place is not None}


def candidates(table: Table) -> Iterator[tuple[int, list[str]]]:
    """The columns that tell the first rows apart, and so could be a key, with those values."""
    rows = take(1000, table.read(range(len(table.columns)), lambda *_: None))
    for place in range(len(table.columns)):
        values = [cell_text(row[place + 1]).strip() for row in rows]
        if values and len(set(values) - {""}) > 0.9 * len(values):
            yield place, values


def ways(table: Table, places: Sequence[int]) -> list[list[str]]:
    return [["--user-id-column", spelled(table, place)] for place in places]


def _key(table: Table, by_number: bool) -> int | None:
    names = table.columns
    question = f"Say which column of {table.name} ({listed(*names)}) the follows refer to."
    own_id, user_id = find(names, ["id"]), find(names, ["userid", "memberid"])
    # Beside a `user_id`, an `id` may only number the rows of a table of profiles.
    if own_id is not None and user_id is not None:
        if find(names, ["usernickname"]) is None:
            raise BadSource(question, *ways(table, [user_id, own_id]))
        return user_id
    handle = find(names, words.USER_HANDLE)
    for place in (find(names, words.USER_KEY), None if by_number else handle, table.own_key):
        if place is not None:
            return place
    possible = [n for n, cells in candidates(table) if not by_number or "".join(cells).isdecimal()]
    if handle in possible or (by_number and not possible):
        return handle if possible else None
    in_order = [["--user-id-column", NONE]] if by_number else []
    raise BadSource(question, *ways(table, possible or [0]), *in_order)
