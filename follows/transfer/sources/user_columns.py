"""What each column of a table of users means."""

from follows.transfer.options import BLANK, NONE, Options
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import listed
from follows.transfer.sources.columns import find, heeded, named
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.values import Values
from follows.transfer.sources.vocabulary import folded


def is_header(row: list[str], options: Options) -> bool:
    """It has a column of handles or of names."""
    given = (options.user_name_column, options.user_handle_column)
    known = [*words.USER_HANDLE, *words.USER_NAME, *map(folded, filter(None, given))]
    return find(row, known) is not None and not any(map(str.isdecimal, row))


def details(table: Table, options: Options) -> dict[str, int]:
    """The places of the name, the handle and so on."""
    given = {
        "name": options.user_name_column,
        "handle": options.user_handle_column,
        "portrait": options.user_portrait_column,
    }
    names = heeded(table, options)
    places = {field: find(names, known) for field, known in words.USER_FIELDS.items()}
    for field, column in given.items():
        if column:
            places[field] = None if column == NONE else named(table, column)
    return {field: place for field, place in places.items() if place is not None}


def key(table: Table, options: Options, declared: int | None, by_number: bool) -> int | None:
    """The column that the follows refer to. With None, the users are numbered in order.

    `declared` is what a foreign key refers to. With `by_number`, the follows hold numbers.
    """
    if column := options.user_id_column:
        return None if column == NONE else named(table, column)
    if declared is not None:
        return declared
    names, found = heeded(table, options), details(table, options)
    own_id, user_id = find(names, ["id"]), find(names, ["userid", "memberid"])
    # Beside a `user_id`, an `id` may only number the rows of a table of profiles.
    if own_id is not None and user_id is not None:
        if find(names, ["usernickname"]) is None:
            raise which_key(table)
        return user_id
    handle, name = (None if by_number else found.get(field) for field in ("handle", "name"))
    for place in (find(names, words.USER_KEY), handle, table.own_key, name):
        if place is not None:
            return place
    first = map(Values, zip(*table.first_rows(1000), strict=True))
    pairs = zip(names, first, strict=False)
    if not by_number or any(name and v.kind == "numbers" and v.are_distinct for name, v in pairs):
        raise which_key(table)
    return None


def which_key(table: Table, cause: str = "") -> BadSource:
    return BadSource(
        f"{cause}Which column of {table.name} ({listed(*table.columns)}) do the follows refer to? "
        f"With {NONE}, the users are numbered in order.",
        ["--user-id-column", BLANK],
    )
