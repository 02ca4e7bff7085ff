"""What a column holds, and whether an import can safely pass over it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice

from follows.common.english import plural
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import NO, NUMBER, YES, looks_like_time, quoted, value_of
from follows.transfer.sources.tables import Table

FEW = 12
_MOST_COUNTED = 1000
# What applications store for "never".
_NEVER = re.compile(r"0*|(0001|1900|1970|9999)-.*")
_STAMP = re.compile(r"0$|\d{5}")
_KINDS = {
    "numbers": r"[0-9]+([.,]00?)?|\d{1,3}([., ]\d{3})+|\d([.,]\d+)?[Ee]\+\d+",
    "paths or web addresses": r"(?i)(https?:)?/.*|.*\.(png|jpe?g|gif|webp|svg)",
    "e-mail addresses": r".+@.+",
    "tokens": r"(?=.*\d)[\w-]{20,}",
}


class Values:
    """How often each value occurs. Past the first thousand, new values are not kept."""

    def __init__(self, cells: Iterable[object] = ()) -> None:
        self.counts, self.rows = Counter[str](), 0
        self.add(cells)

    def add(self, cells: Iterable[object]) -> None:
        found = Counter(map(value_of, cells))
        self.rows += found.total()
        is_full = len(self.counts) > _MOST_COUNTED
        for value in found.keys() & (self.counts.keys() | NO) if is_full else found:
            self.counts[value] += found[value]

    @property
    def kind(self) -> str:
        """What most of the values are."""
        kinds = Counter(map(_kind_of, filter(None, islice(self.counts.elements(), _MOST_COUNTED))))
        return max(kinds, key=kinds.__getitem__, default="nothing")

    @property
    def are_distinct(self) -> bool:
        return max(self.counts.values(), default=1) == 1 and "" not in self.counts

    @property
    def times(self) -> set[str]:
        return {v for v in self.counts if looks_like_time(v) and not _NEVER.fullmatch(v)}

    def shown(self, meanings: Mapping[str, str]) -> str:
        commonest = self.counts.most_common(FEW if len(self.counts) <= FEW else 3)
        parts = [
            f"{quoted(v) if v else 'nothing'}{meanings.get(v, '')} in {plural(n, 'row')}"
            for v, n in commonest
        ]
        rest = self.rows - sum(n for _, n in commonest)
        return ", ".join(parts) + (f", and other values in {plural(rest, 'row')}" if rest else "")


def is_harmless_beside_follows(table: Table, place: int, values: Values) -> bool:
    """It is the row's own key, a time that every row has, a weight, or a type for users."""
    name, held = words.folded(table.columns[place]), values.counts.keys()
    # A spreadsheet pads its rows with empty cells.
    is_padding = held <= {""} and (not name or table.sample or words.BOOKKEEPING.match(name))
    if is_own_key(table, place) or name == "snsfollowstate" or not held or is_padding:
        return True
    # A spreadsheet may have turned the times of `updated_at` into its days, such as 45366.
    is_bookkeeping = words.BOOKKEEPING.match(name) and all(map(_STAMP.match, held - values.times))
    if held == values.times or is_bookkeeping:
        return not words.STANDING.search(name)
    if name in words.OWN_KEY:
        return values.are_distinct
    # With no header, whole numbers are as likely to be states or users as weights.
    if name == "weight" or (table.sample and (held == {"1"} or not "".join(held).isdecimal())):
        return all(NUMBER.fullmatch(f"0{value}") and value.strip("0.,") for value in held)
    is_one_type = name.endswith("type") and len(held) == 1
    return is_one_type and bool(words.TYPE_OF_USERS.search(min(held)))


def could_be_a_flag(name: str, values: Values) -> bool:
    """Booleans, a few repeated values, or times that only some rows have."""
    held, times = values.counts.keys(), values.times
    if held <= {""}:
        return False
    if words.STANDING.search(words.folded(name)) or set(map(str.lower, held)) <= YES | NO:
        return True
    # Hashes, tokens and addresses are too long to be flags.
    is_short = len(min(filter(None, held), key=len)) <= 30
    return held != times if times else is_short and len(held) <= FEW and not values.are_distinct


def is_own_key(table: Table, place: int) -> bool:
    return place == table.own_key and place not in table.references


def _kind_of(value: str) -> str:
    kinds = (kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, value[:300]))
    return next(kinds, "times" if looks_like_time(value) else "words")
