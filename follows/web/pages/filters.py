"""The filters with which templates write names and kinds."""

import re
import unicodedata

import msgspec
from markupsafe import Markup, escape

from follows.common.english import plural_of
from follows.i18n import _, translatable

_FIRST_LETTERS = re.compile(r"([^\W_])\S*")
# A host adds its other kinds to a catalogue of its own.
_USUAL_KIND = (translatable("Topic"), translatable("Topics"))


def bdi(name: str) -> Markup:
    """Keeps a right-to-left name from reordering the sentence around it."""
    return Markup(f"<bdi>{escape(name)}</bdi>")


def bold(text: str) -> Markup:
    return Markup(f"<b>{escape(text)}</b>")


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
    return _(_in_words(kind))


def kind_names(kind: str) -> str:
    return _(plural_of(_in_words(kind)))


def _in_words(kind: str) -> str:
    """A kind is the host's own word, such as `topic` or `book-club`."""
    return re.sub("[-_]", " ", kind).capitalize()


def as_json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode()
