"""Which columns of a table are the follower, the followee and the time.

What a database declares is a fact, and a column's name is a hint. Where they disagree, it asks.
"""

from collections.abc import Sequence
from itertools import pairwise, permutations

from follows.transfer.options import NONE, Options
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import is_uuid, listed, looks_like_time
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.vocabulary import bare, folded

Ends = tuple[int, int]


def find(columns: Sequence[str], known: Sequence[str]) -> int | None:
    present = [folded(column) for column in columns]
    return next((present.index(name) for name in known if name in present), None)


def named(table: Table, column: str) -> int:
    """The column that an option stands for."""
    place = find(table.columns, [folded(column)])
    if place is None and column in map(str, range(1, len(table.columns) + 1)):
        return int(column) - 1
    if place is None:
        raise BadSource(f"{table.name} has no column {column}. It has: {listed(*table.columns)}.")
    return place


def spelled(table: Table, place: int) -> str:
    """How to give that column in an option."""
    name = table.columns[place]
    is_plain = name.replace(".", "_").isidentifier() and len(name) <= 64 and name != NONE
    return name if is_plain and named(table, name) == place else str(place + 1)


def is_header(row: list[str], options: Options) -> bool:
    given = [c for c in (options.follower_column, options.followee_column) if c and not c.isdigit()]
    if given:
        return all(find(row, [folded(name)]) is not None for name in given)
    return _by_name(row) is not None


def ends(table: Table, options: Options) -> Ends:
    """The follower, and then the followee."""
    if len(table.columns) < 2:
        raise BadSource(
            f"{table.name} holds no follows: a row needs a follower and a followee, with a comma, "
            "semicolon, tab, bar or space between them."
        )
    if options.follower_column and options.followee_column:
        given = named(table, options.follower_column), named(table, options.followee_column)
        if given[0] == given[1]:
            raise _ask(table, "The follower and the followee cannot be the same column.")
        return given
    if options.follower_column or options.followee_column:
        raise _ask(table, "Give --follower-column and --followee-column together.")
    if table.sample is not None:
        _refuse_doubtful_sample(table, table.sample)
        return 0, 1
    found = _by_name(table.columns)
    if found is None:
        doubt = (
            f"The columns of {table.name} ({listed(*table.columns)}) do not say who follows whom."
        )
        if line := table.header_line:
            doubt += f" If line {line} is a title, remove it. If it is a follow, add a header."
        raise _ask(table, doubt)
    if doubt := contradiction(table, found):
        raise _ask(table, doubt)
    # Django names the table after the field, whose owner is "from". For `followers`, that is
    # the followee. Tables that were made by hand look the same, and run the other way.
    starts_at_from = folded(table.columns[found[0]]).startswith("from")
    if starts_at_from and words.FIELD_OF_FOLLOWERS.search(table.name):
        doubt = (
            f"{table.name} may be Django's table for a field of followers, which runs from the "
            "account to its follower. The first of these is right if it is."
        )
        raise _ask(table, doubt, found[::-1])
    return found


def contradiction(table: Table, pair: Ends) -> str:
    """Why, by what the database declares, these two columns are not both users. Or nothing."""
    one, other = names = [listed(table.columns[place]) for place in pair]
    targets = [table.references[place].table for place in pair if place in table.references]
    if table.own_key in pair and table.own_key not in table.references:
        return (
            f"{names[table.own_key == pair[1]]} is the key of the rows of {table.name}, not a user."
        )
    if len(set(map(bare, targets))) > 1:
        return f"{one} and {other} of {table.name} refer to different tables: {listed(*targets)}."
    if (linked := _linked(table)) and not set(pair) <= set(linked):
        keys = listed(*(table.columns[place] for place in linked))
        return f"{one} and {other} sound like the users, but {table.name} declares {keys}."
    return ""


def time(table: Table, pair: Ends, options: Options) -> int | None:
    if options.time_column:
        return None if options.time_column == NONE else named(table, options.time_column)
    if table.sample is None:
        return find(["" if n in pair else name for n, name in enumerate(table.columns)], words.TIME)
    for place in range(len(table.columns)):
        cells = [row[place] for row in table.sample if row[place:] and row[place] not in ("", "0")]
        if place not in pair and sum(map(looks_like_time, cells)) * 2 > len(cells):
            return place
    return None


def _by_name(columns: Sequence[str]) -> Ends | None:
    for known in words.PAIRS:
        one, other = (find(columns, names) for names in known)
        if one is not None and other is not None:
            return one, other
    return None


def _linked(table: Table) -> list[int]:
    """The columns that refer to the same table as another does."""
    targets = [bare(reference.table) for reference in table.references.values()]
    return sorted(n for n, to in table.references.items() if targets.count(bare(to.table)) > 1)


def _ask(table: Table, doubt: str, likeliest: Sequence[int] = ()) -> BadSource:
    """Offers the likeliest two columns, both ways round."""

    def unlikeliness(place: int) -> tuple[bool, ...]:
        name = folded(table.columns[place])
        is_own = place == table.own_key or name in ("id", "") or name in words.TIME
        return place not in _linked(table), is_own, not words.PERSON.search(name)

    two = likeliest or sorted(sorted(range(len(table.columns)), key=unlikeliness)[:2])
    if not likeliest and folded(table.columns[two[1]]) in words.FOLLOWER:
        two = two[::-1]
    ways = (
        ["--follower-column", spelled(table, one), "--followee-column", spelled(table, other)]
        for one, other in permutations(two)
    )
    return BadSource(doubt, *ways)


def _refuse_doubtful_sample(table: Table, sample: list[list[str]]) -> None:
    """A table saved without its header begins with the row's id, which is not a follower."""
    rows = [row for row in sample if len(row) > 2]
    firsts, seconds, thirds = ([row[place] for row in rows] for place in range(3))
    numbers = [int(cell) for cell in firsts if cell.isdecimal() and len(cell) < 20]
    # PostgreSQL puts new rows into the gaps that deleted ones left.
    counts_up = sum(a < b for a, b in pairwise(numbers)) >= 0.8 * (len(rows) - 1)
    names_rows = len(set(firsts)) == len(rows) > 2 and (counts_up or all(map(is_uuid, firsts)))
    is_a_key = all(is_uuid(c) or (c.isdecimal() and not looks_like_time(c)) for c in thirds)
    if names_rows and len(set(thirds)) > 1 and (is_a_key or set(seconds) & set(thirds)):
        doubt = f"{table.name} has no header, and its first column may number the rows."
        raise _ask(table, doubt, (1, 2))
    # A third word may be the followee, half of a name, or a sign that this is no graph at all.
    if sum(all(map(str.isalpha, row[:3])) for row in rows) * 2 > len(sample):
        raise _ask(table, f"{table.name} has no header, and three or more words in a row.")
