"""Which rows of a source are follows, where its table also holds requests, blocks or ended ones."""

from collections.abc import Iterator, Sequence

from follows.transfer.options import Condition
from follows.transfer.sources import columns
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import NO, YES, cell_text, listed, looks_like_time, quoted
from follows.transfer.sources.tables import BadSource, Reject, Row, Table
from follows.transfer.sources.vocabulary import folded

ANYTHING = "*"

_SPELLINGS = {"null": "", "\\n": "", "\x00": "0", "\x01": "1"}


def value_of(cell: object) -> str:
    text = cell_text(cell).strip().lower()
    return "" if text.startswith("0000-00-00") else _SPELLINGS.get(text, text)


class Test:
    """A condition on one column. One that names no values holds where the column is set."""

    def __init__(self, table: Table, condition: Condition) -> None:
        self.place = columns.named(table, condition.column)
        self._values = set(map(value_of, condition.values)) or {*NO}
        self._negated = condition.negated or not condition.values
        # Each database has its own spelling of true and false.
        for alike in (YES, NO - {""}):
            self._values |= alike if self._values & alike else set()

    def holds(self, value: str) -> bool:
        return (value in self._values or ANYTHING in self._values) != self._negated


class Conditions:
    """Applies --where, and stops at a column such as `status` that has none and may need one."""

    def __init__(
        self, table: Table, given: Sequence[Condition], ends: Sequence[int], notes: list[str]
    ) -> None:
        self._table, self._notes = table, notes
        self._tests = [Test(table, condition) for condition in given]
        explained = {*ends, *(test.place for test in self._tests)}
        self._doubtful = [
            place
            for place, name in enumerate(table.columns)
            if place not in explained and words.STANDING.fullmatch(folded(name))
        ]
        self._last_values: dict[int, str] = {}

    def rows(self, wanted: list[int], reject: Reject, leave_out: Reject) -> Iterator[Row]:
        """As `Table.read` gives them."""
        more = [*(test.place for test in self._tests), *self._doubtful]
        rows = self._table.read(wanted + more, reject)
        return self._sifted(rows, len(wanted) + 1, leave_out) if more else rows

    def _sifted(self, rows: Iterator[Row], width: int, leave_out: Reject) -> Iterator[Row]:
        for row in rows:
            values = map(value_of, row[width:])
            for test, value in zip(self._tests, values, strict=False):
                if not test.holds(value):
                    leave_out(row[0], f"its {self._name(test.place)} is {_shown(value)}")
                    break
            else:
                for place, value in zip(self._doubtful, values, strict=True):
                    if value != self._last_values.get(place):
                        self._require_a_follow(place, value)
                yield row[:width]

    def _require_a_follow(self, place: int, value: str) -> None:
        name, column = self._name(place), folded(self._table.columns[place])
        if words.MUTUAL_STATE.fullmatch(column) and value in ("", "0", "1", "2"):
            # It says whether a follow is mutual, which is worked out from the rows.
            if value == "0" and place not in self._last_values:
                self._notes.append(
                    f"Warning: {name} was taken to say which follows are mutual. If 0 marks a "
                    f"request instead, add --where '{name}!=0'."
                )
                self._last_values[place] = value
            return
        is_new, last = place not in self._last_values, self._last_values.get(place, value)
        if _meaning(column, last) != _meaning(column, value):
            doubt = f"is {_shown(last)} in some rows and {_shown(value)} in others, so they may not"
            raise self._ask(place, f"{doubt} all be follows", last, value)
        if is_new and not _marks_a_follow(column, value):
            raise self._ask(place, f"is {_shown(value)} in a row, which is then no follow", value)
        if is_new and words.KIND.fullmatch(column):
            self._notes.append(f"Every row's {name} is {_shown(value)}, and is taken as a follow.")
        self._last_values[place] = value

    def _ask(self, place: int, doubt: str, *seen: str) -> BadSource:
        name, column = columns.spelled(self._table, place), folded(self._table.columns[place])
        if words.AGREED.fullmatch(column) and (not all(seen) or _is_time(column, max(seen))):
            ways = [f"{name}!={value}" for value in seen if value in NO]
        else:
            ways = [f"{name}={value}" for value in seen if _marks_a_follow(column, value)]
            ways = ways or [f"{name}=,0" if words.ENDED.fullmatch(column) else f"{name}!={seen[0]}"]
        return BadSource(
            f"The column {self._name(place)} of {self._table.name} {doubt}. Say which rows are "
            f"with --where '{name}=VALUE', in which {ANYTHING} takes them all.",
            *(["--where", way] for way in (*ways, f"{name}={ANYTHING}")),
        )

    def _name(self, place: int) -> str:
        return listed(self._table.columns[place])


def _is_time(column: str, value: str) -> bool:
    return value not in NO and (column.endswith("at") or looks_like_time(value))


def _meaning(column: str, value: str) -> object:
    if words.KIND.fullmatch(column):
        return value
    return False if value in NO else value in YES or _is_time(column, value) or value


def _marks_a_follow(column: str, value: str) -> bool:
    if words.ENDED.fullmatch(column):
        return value in NO
    if words.AGREED.fullmatch(column):
        return value not in NO
    if words.KIND_OF_END.fullmatch(column):
        return not value or value.isdecimal() or bool(words.PERSON.search(folded(value)))
    return not words.ENDED.fullmatch(folded(value))


def _shown(value: str) -> str:
    return quoted(value) if value else "empty"
