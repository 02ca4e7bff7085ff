"""Which rows of a source are follows, where its table also holds requests, blocks or ended ones."""

from collections.abc import Sequence
from typing import Any

from follows.transfer.options import Condition
from follows.transfer.sources import columns, vocabulary
from follows.transfer.sources.tables import BadSource, Table, cell_text, quoted

ANYTHING = "*"

_SPELLINGS = {"null": "", "\\n": "", "\x00": "0", "\x01": "1"}


class Conditions:
    """Applies --where, and stops at a column such as `status` that has none and varies."""

    def __init__(self, table: Table, given: Sequence[Condition], taken: Sequence[object]) -> None:
        self._table = table
        self._given = [(columns.named(table, one.column), one) for one in given]
        explained = {*taken, *(place for place, _ in self._given)}
        self._first_values: dict[int, str | None] = {
            place: None
            for place, name in enumerate(table.columns)
            if place not in explained and vocabulary.STANDING.fullmatch(vocabulary.folded(name))
        }
        self.places = sorted({*self._first_values, *(place for place, _ in self._given)})

    def unmet(self, cells: Sequence[Sequence[Any]]) -> dict[int, str]:
        """Takes a batch's columns at `places`. Gives the rows to leave out, and why."""
        values = {p: list(map(_value, c)) for p, c in zip(self.places, cells, strict=True)}
        reasons = {}
        for place, (_, wanted, negated) in self._given:
            allowed = set(map(_value, wanted))
            for row, value in enumerate(values[place]):
                if (value in allowed or ANYTHING in allowed) == negated:
                    reasons[row] = f"its {self._name(place)} is {_shown(value)}"
        for place in self._first_values:
            kept = (value for row, value in enumerate(values[place]) if row not in reasons)
            for value in dict.fromkeys(kept):
                self._require_like_the_first(place, value)
        return reasons

    def _require_like_the_first(self, place: int, value: str) -> None:
        first, name = self._first_values[place], self._name(place)
        if first is None:
            self._first_values[place] = value
        elif _meaning(name, first) != _meaning(name, value):
            raise BadSource(
                f"The column {name} of {self._table.name} is {_shown(first)} in some rows and "
                f"{_shown(value)} in others, so they may not all be follows. Say which are with "
                f"--where '{name}=VALUE', or take them all with --where '{name}={ANYTHING}'."
            )

    def _name(self, place: int) -> str:
        return quoted(self._table.columns[place])[1:-1]


def _value(cell: object) -> str:
    text = cell_text(cell).strip().lower()
    return _SPELLINGS.get(text, text)


def _meaning(name: str, value: str) -> object:
    folded = vocabulary.folded(name)
    if folded.endswith("at"):
        return bool(value)
    # These say whether a follow is mutual, which is worked out from the rows.
    return "a follow" if folded == "state" and value in ("", "0", "1", "2") else value


def _shown(value: str) -> str:
    return quoted(value) if value else "empty"
