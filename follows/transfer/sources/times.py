"""Reads a column of times, however they are spelled, as Unix seconds. 0 is no time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

from dateutil import parser

from follows.transfer.options import BLANK, NONE, Options
from follows.transfer.sources.cells import (
    COMPACT_DATE,
    EARLIEST_LIKELY_TIME,
    LONGEST_TIME,
    NUMBER,
    cell_text,
    looks_like_time,
    quoted,
)
from follows.transfer.sources.tables import BadSource, Table

# The year 5138. A larger number counts thousandths, millionths or billionths.
_LATEST = 10**11
# What each way to count days calls the start of 1970, and the counts that are taken for such days.
_DAY_COUNTS = {
    "a spreadsheet's days": (25_569, 32_874, 55_000),
    "Julian days": (2_440_587.5, 2_440_587.5, 2_495_587.5),
}
_START_OF_1970 = datetime(1970, 1, 1)  # noqa: DTZ001

_NO_TIME = re.compile(r"|null|none|nil|nan?|n/a|\\n|-+|-infinity|0000-00-00.*", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
# A part that the text leaves out shows as a difference between the two readings.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


class Times:
    """Reads one column, since some spellings of a time can only be told from the others in it."""

    def __init__(self, table: Table, place: int | None, options: Options, notes: list[str]) -> None:
        zone = table.zones.get(-1 if place is None else place)
        if zone and options.timezone is not UTC:
            notes.append(f"{table.name} states its own zone, so --timezone is not used.")
        self._zone, self._order, self._notes = zone or options.timezone, options.date_order, notes
        self._unit: str | None = None

    def seconds(self, lines: Sequence[int], cells: Sequence[Any]) -> list[int | None]:
        """None for a cell that is not a time."""
        with suppress(TypeError, ValueError, OverflowError):
            numbers: list[Any] = list(map(int, cells))
            earliest = min(filter(None, numbers), default=EARLIEST_LIKELY_TIME)
            if earliest >= EARLIEST_LIKELY_TIME and max(numbers) < _LATEST:
                return numbers
        values = [cell if isinstance(cell, datetime) else cell_text(cell).strip() for cell in cells]
        self._learn(lines, values)
        return [self._one(value) for value in values]

    def _learn(self, lines: Sequence[int], values: list[datetime | str]) -> None:
        texts = [v if isinstance(v, str) and len(v) <= LONGEST_TIME else "" for v in values]
        numbers = [text for text in texts if NUMBER.fullmatch(text) and text.strip("0.,")]
        if numbers and self._unit is None:
            self._unit = _unit_of(numbers)
            if not any(map(looks_like_time, numbers)):
                self._notes.append(f"Times such as {numbers[0]} were read as {self._unit}.")
        doubtful = None
        for line, match in zip(lines, map(_DAY_AND_MONTH.match, texts), strict=True):
            if match is None or self._order == "ymd":
                continue
            first, second = int(match[1]), int(match[3])
            date_shown = f"The date {quoted(match.string)} on line {line:,}"
            if self._order is None and match[2] == "-" and len(match[4]) == 2:
                raise _which_order(date_shown)
            if self._order is None and (match[2] == "." or max(first, second) > 12):
                self._order, part = ("mdy", "month") if second > 12 else ("dmy", "day")
                note = f"Dates such as {quoted(match.string)} were read with the {part} first."
                self._notes.append(note)
            elif (second if self._order == "dmy" else first) > 12 >= min(first, second):
                raise BadSource(
                    f"{date_shown} is not in the order ({self._order}) of the others. Give all "
                    f"dates one order, or do without times: --time-column {NONE}."
                )
            elif first != second:
                doubtful = doubtful or date_shown
        if doubtful and self._order is None:
            raise _which_order(doubtful)

    def _one(self, value: datetime | str) -> int | None:
        try:
            moment = self._parsed(value) if isinstance(value, str) else value
            if isinstance(moment, datetime):
                moment = moment.replace(tzinfo=moment.tzinfo or self._zone).timestamp()
        except (ValueError, ArithmeticError):
            return None
        return max(0, int(moment)) if moment < _LATEST else None

    def _parsed(self, text: str) -> datetime | float:
        if len(text) > LONGEST_TIME:
            raise ValueError(text)
        if NUMBER.fullmatch(text):
            return self._from_number(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if _NO_TIME.fullmatch(text):
            return 0
        day_first = self._order == "dmy" and bool(_DAY_AND_MONTH.match(text))
        # dateutil takes "GMT+2" as POSIX does, for two hours behind.
        text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)| \(.*\)$", "", text)
        read = partial(parser.parse, text, dayfirst=day_first, yearfirst=self._order == "ymd")
        one, other = (read(default=default, tzinfos=_zone_of) for default in _DEFAULTS)
        if one != other:
            raise ValueError(text)
        return one

    def _from_number(self, text: str) -> datetime | float:
        if COMPACT_DATE.fullmatch(text) and (len(text) > 8 or self._unit == "dates"):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
        number = float(text.replace(",", "."))
        start, _, last = _DAY_COUNTS.get(self._unit or "", (0, 0, 0))
        if 0 < number <= last:
            return _START_OF_1970 + timedelta(seconds=round((number - start) * 86_400))
        for _ in range(3):
            if number >= _LATEST:
                number /= 1000
        return number


def _unit_of(numbers: list[str]) -> str:
    for unit, (_, first, last) in _DAY_COUNTS.items():
        if all(first <= float(number.replace(",", ".")) <= last for number in numbers):
            return unit
    are_dates = all(map(COMPACT_DATE.fullmatch, numbers))
    return "dates" if are_dates else "seconds from the start of 1970"


def _which_order(date_shown: str) -> BadSource:
    doubt = f"{date_shown} can be read in more than one order. Is it dmy, mdy or ymd?"
    return BadSource(doubt, ["--date-order", BLANK])


def _zone_of(name: str | None, offset: int | None) -> tzinfo | int | None:
    """An abbreviation such as CST stands for several zones, so it is not guessed at."""
    if name and offset is None:
        raise ValueError(name)
    return UTC if offset == 0 else offset
