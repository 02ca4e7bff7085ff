"""How templates write numbers, names and times."""

import re
import unicodedata

import msgspec

from follows import clock
from follows.english import plural

_FIRST_LETTERS = re.compile(r"([^\W_])\S*")
_UNITS = (("day", clock.DAY), ("hour", clock.HOUR), ("minute", clock.MINUTE))


def number(value: int) -> str:
    return f"{value:,}"


def initials(name: str) -> str:
    """The first letter of the first and the last word, or failing that the first symbol."""
    letters: list[str] = _FIRST_LETTERS.findall(name)
    if not letters:
        return name[:1]
    # Two wide or joining letters would not fit, or would read as a word.
    if len(letters) == 1 or unicodedata.category(letters[0]) == "Lo":
        return letters[0].upper()[0]
    return letters[0].upper()[0] + letters[-1].upper()[0]


def kind_name(kind: str) -> str:
    """A kind is the host's own word, such as `topic` or `book-club`."""
    return re.sub("[-_]", " ", kind).capitalize()


def kind_names(kind: str) -> str:
    name = re.sub("(?<=[^aeiou])y$", "ie", kind_name(kind))
    return (
        name if name.endswith("s") else name + ("es" if name.endswith(("x", "ch", "sh")) else "s")
    )


def ago(at: int) -> str:
    seconds = clock.now() - at
    if seconds >= 30 * clock.DAY:
        return day(at)
    return next(
        (f"{plural(seconds // size, unit)} ago" for unit, size in _UNITS if seconds >= size),
        "just now",
    )


def day(at: int, with_day: bool = True) -> str:
    moment = clock.as_datetime(at)
    return f"{moment.day} {moment:%b %Y}" if with_day else f"{moment:%B %Y}"


def as_json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode()
