"""The columns that options name: by name, by number, in a condition, or to be ignored."""

from collections.abc import Sequence

from follows.transfer.options import NONE, Condition, Options
from follows.transfer.sources.cells import NO, YES, listed, value_of
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.vocabulary import folded


def find(columns: Sequence[str], known: Sequence[str]) -> int | None:
    present = [folded(column) for column in columns]
    return next((present.index(name) for name in known if name and name in present), None)


def named(table: Table, column: str) -> int:
    """The place of the column that an option stands for."""
    place = _place(table, column)
    if place is None and column in map(str, range(1, len(table.columns) + 1)):
        return int(column) - 1
    if place is None:
        raise BadSource(f"{table.name} has no column {column}. It has: {listed(*table.columns)}.")
    return place


def spelled(table: Table, place: int) -> str:
    """How to give that column in an option."""
    name = table.columns[place]
    is_plain = listed(name) == name != NONE and not {*name} & {*"=!"} and name == name.strip("- ")
    return name if is_plain and named(table, name) == place else f"{table.name}.{place + 1}"


def heeded(table: Table, options: Options) -> list[str]:
    """The names of the columns, with those of --ignore left empty."""
    return ["" if n in ignored(table, options) else name for n, name in enumerate(table.columns)]


def ignored(table: Table, options: Options) -> set[int | None]:
    """A bare number does not count here, as it would name a column of both tables."""
    return {_place(table, name) for name in options.ignore}


def _place(table: Table, column: str) -> int | None:
    """A column's name or number may have its table's name and a dot before it."""
    own = column.removeprefix(f"{table.name}.")
    if own != column and own in map(str, range(1, len(table.columns) + 1)):
        return int(own) - 1
    return table.columns.index(own) if own in table.columns else find(table.columns, [folded(own)])


class Test:
    """A condition on one column. One that names no values holds where the column is set."""

    def __init__(self, table: Table, condition: Condition) -> None:
        self.place = named(table, condition.column)
        self._values = {value_of(value).lower() for value in condition.values} or {*NO}
        self._negated = condition.negated or not condition.values
        # Each database has its own spelling of true and false.
        for alike in (YES, NO - {""}):
            self._values |= alike if self._values & alike else set()

    def holds(self, cell: object) -> bool:
        return (value_of(cell).lower() in self._values or "*" in self._values) != self._negated
