"""Which two columns of a table are its ends: the follower and the followee, or the like.

What a database declares is a fact, and a column's name is a hint. Where they disagree, it asks.
"""

from collections.abc import Sequence
from itertools import permutations

from follows.transfer.options import BLANK, Options
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import listed
from follows.transfer.sources.columns import find, heeded, ignored, named, spelled
from follows.transfer.sources.questions import Questions
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.values import Values, is_harmless_beside_follows, is_own_key
from follows.transfer.sources.vocabulary import bare, folded


def by_name(columns: Sequence[str]) -> tuple[str, list[int]]:
    """What the names say that the rows are, and the ends. Both are empty if they say nothing."""
    for kind, *known in words.PAIRS:
        one, other = (find(columns, names) for names in known)
        if one is not None and other is not None:
            return kind, [one, other]
    return "", []


def is_header(row: list[str], options: Options) -> bool:
    given = [c for c in (options.follower_column, options.followee_column) if c and not c.isdigit()]
    if given:
        return all(find(row, [folded(name)]) is not None for name in given)
    return bool(by_name(row)[1])


def of(table: Table, options: Options, questions: Questions) -> list[int]:
    """The follower and the followee. If it has to ask, it gives those that it offers, or none."""
    if len(table.columns) < 2:
        raise BadSource(
            f"{table.name} holds no follows: a row needs a follower and a followee, with a comma, "
            "semicolon, tab, bar or space between them."
        )
    given = [named(table, c) for c in (options.follower_column, options.followee_column) if c]
    pair = given or ([0, 1] if table.sample is not None else by_name(heeded(table, options))[1])
    taken = ignored(table, options) | {named(table, test.column) for test in options.where}
    doubt = _contradiction(table, pair) or ("" if given else _doubt(table, pair, taken))
    if not doubt:
        return pair

    first = _first_values(table)
    possible = _linked(table) or [
        n for n in first if n not in taken and not is_harmless_beside_follows(table, n, first[n])
    ]
    if len(possible) == 2 and not (
        _contradiction(table, possible) or mismatch(table, {n: first[n] for n in possible if first})
    ):
        both_ways = permutations(spelled(table, place) for place in possible)
        doubt += f" Which of {_names(table, possible)} follows the other?"
        questions.add(table, doubt, *(naming(*way) for way in both_ways))
        return possible
    doubt += " Say which two hold the users, and name the rest with --where or --ignore."
    for place in possible if first else ():
        doubt += f"\n   {questions.holding(table, place, first[place])}"
    others = [f"--{BLANK}", BLANK] * (len(possible) - 2)
    questions.add(table, doubt, [*naming(BLANK, BLANK), *others])
    return []


def naming(follower: str, followee: str) -> list[str]:
    return ["--follower-column", follower, "--followee-column", followee]


def mismatch(table: Table, ends: dict[int, Values]) -> str:
    """Why the values of two columns are not one set of users, or nothing."""
    kinds = {
        place: "times" if folded(table.columns[place]) in words.TIME else values.kind
        for place, values in ends.items()
    }
    shared = ends and set.intersection(*({*values.counts} - {""} for values in ends.values()))
    found = {*kinds.values()} - {"nothing"}
    if "times" not in found and (shared or len(found) < 2):
        return ""
    held = " and ".join(f"{_names(table, [place])} holds {kind}" for place, kind in kinds.items())
    return f"The two ends of {table.name} are not one kind of user: {held}."


def _contradiction(table: Table, pair: list[int]) -> str:
    """Why these cannot be the ends, whoever chose them, or nothing."""
    if not pair:
        names = listed(*table.columns)
        doubt = f"The columns of {table.name} ({names}) do not say who follows whom."
        if (line := table.header_line) and not any(map(words.ID_COLUMN.fullmatch, table.columns)):
            doubt += f" If line {line} is a title, remove it. If it is a follow, add a header."
        return doubt
    if len(set(pair)) < 2:
        return "--follower-column and --followee-column must name two columns."
    for place in pair:
        if is_own_key(table, place):
            return f"{_names(table, [place])} is the key of the rows of {table.name}, not a user."
    both = _names(table, pair)
    targets = [table.references[place].table for place in pair if place in table.references]
    if len(set(map(bare, targets))) > 1:
        return f"{both} of {table.name} refer to different tables: {listed(*targets)}."
    if (linked := _linked(table)) and not set(pair) <= set(linked):
        return f"{table.name} declares {_names(table, linked)} as its users, and not {both}."
    return ""


def _doubt(table: Table, pair: list[int], taken: set[int | None]) -> str:
    """Why ends that nobody chose may be the wrong ones, or nothing."""
    # Tables that were made by hand look the same as Django's, and run the other way.
    if folded(table.columns[pair[0]]).startswith("from") and words.INWARD_FIELD.search(table.name):
        return (
            f"{table.name} may be Django's table for a field of followers, which runs from the "
            "account to its follower."
        )
    # A table that was saved without its header may begin with its rows' own ids.
    first = _first_values(table) if table.sample else {}
    for place in first.keys() - taken - {0, 1}:
        is_like_an_end = len({*first[place].counts} & {*first[1].counts} - {"1"}) > 1
        is_like_an_end &= table.columns[place] != "weight"
        if is_like_an_end or not is_harmless_beside_follows(table, place, first[place]):
            return f"{table.name} has no header, and more than two columns may hold users."
    return ""


def _first_values(table: Table) -> dict[int, Values]:
    return dict(enumerate(map(Values, zip(*table.first_rows(1000), strict=True))))


def _linked(table: Table) -> list[int]:
    """The columns that refer to the same table as another does."""
    targets = [bare(reference.table) for reference in table.references.values()]
    return sorted(n for n, to in table.references.items() if targets.count(bare(to.table)) > 1)


def _names(table: Table, places: list[int]) -> str:
    return " and ".join(listed(table.columns[place]) for place in places)
