"""One language: its messages, and how it writes numbers and times."""

import math
from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property, lru_cache
from gettext import NullTranslations
from typing import Literal

from babel import Locale, dates, numbers
from markupsafe import Markup, escape

from follows.common import clock

_UNITS: dict[Literal["day", "hour", "minute"], int] = {
    "day": clock.DAY,
    "hour": clock.HOUR,
    "minute": clock.MINUTE,
}


class Language:
    def __init__(self, code: str, messages: NullTranslations) -> None:
        """`code` is as HTML writes it, such as `pt-BR`."""
        self.code = code
        self._messages = messages
        # Our English is British, which also puts the day first.
        self._locale = Locale.parse("en-GB" if code == "en" else code, sep="-")
        # A page writes dozens of numbers, dates and messages, and most of them recur.
        self.number = lru_cache(4096)(self._number)
        self._date = lru_cache(4096)(self._written_date)
        self._escaped = lru_cache(4096)(escape)

    @cached_property
    def direction(self) -> str:
        return self._locale.text_direction

    def text(self, message: str, /, **values: object) -> str:
        return self._messages.gettext(message).format_map(self._written(values))

    def counted_text(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        chosen = self._messages.ngettext(singular, plural, count)
        return chosen.format_map(self._written({"count": count, **values}))

    def html(self, message: str, /, **values: object) -> Markup:
        """The message and its values are text, except for values that are `Markup`."""
        return self._as_html(self._messages.gettext(message), values)

    def counted_html(self, singular: str, plural: str, count: int, /, **values: object) -> Markup:
        chosen = self._messages.ngettext(singular, plural, count)
        return self._as_html(chosen, {"count": count, **values})

    def html_in(self, context: str, message: str) -> Markup:
        """For a word that has two meanings."""
        return self._escaped(self._messages.pgettext(context, message))

    def ago(self, at: int) -> str:
        seconds = clock.now() - at
        if seconds >= 30 * clock.DAY:
            return self.day(at)
        if seconds < clock.MINUTE:
            return self._messages.gettext("just now")
        # Left to choose a unit, Babel would round 90 minutes up to 2 hours, and 11 days to 2 weeks.
        unit, length = next(pair for pair in _UNITS.items() if seconds >= pair[1])
        whole = timedelta(seconds=seconds // length * length)
        return dates.format_timedelta(
            -whole, granularity=unit, threshold=math.inf, add_direction=True, locale=self._locale
        )

    def day(self, at: int) -> str:
        return self._date(at // clock.DAY, "yMMMd")

    def month(self, at: int) -> str:
        return self._date(at // clock.DAY, "yMMMM")

    def _as_html(self, message: str, values: Mapping[str, object]) -> Markup:
        if not values:
            return self._escaped(message)
        # Markup's own `format_map` gives the same, but takes several times as long.
        escaped = {name: escape(self._write(value)) for name, value in values.items()}
        return Markup(str.format_map(self._escaped(message), escaped))

    def _written_date(self, days: int, skeleton: str) -> str:
        moment = clock.as_datetime(days * clock.DAY)
        return dates.format_skeleton(skeleton, moment, locale=self._locale)

    def _number(self, value: int) -> str:
        return numbers.format_decimal(value, locale=self._locale)

    def _written(self, values: Mapping[str, object]) -> dict[str, object]:
        return {name: self._write(value) for name, value in values.items()}

    def _write(self, value: object) -> object:
        if isinstance(value, int):
            return self.number(value)
        # A name that runs the other way would otherwise reorder the sentence around it.
        is_isolated = self.direction == "rtl" and not isinstance(value, Markup)
        return f"\u2068{value}\u2069" if is_isolated else value


ENGLISH = Language("en", NullTranslations())
