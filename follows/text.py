"""Cleaning and folding of what people type."""

import re
import unicodedata

from anyascii import anyascii

from follows.errors import Invalid

TERM_LENGTH = 30

# Control characters, halves of surrogate pairs, and the overrides that reverse nearby text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_BLANK_LOOKING = frozenset("\u115f\u1160\u2800\u3164\uffa0")
_WORD = re.compile("[A-Za-z0-9]+")
_INNER_WORD = re.compile("(?<=[a-z])[A-Z][a-z0-9]*")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def is_blank(text: str) -> bool:
    return all(
        c in _BLANK_LOOKING or unicodedata.category(c)[0] in "ZM" or _is_format(c) for c in text
    )


def _is_format(character: str) -> bool:
    return unicodedata.category(character) in ("Cf", "Cc")


def required_line(field: str, text: str, longest: int) -> str:
    line = one_line(text)
    if is_blank(line):
        raise Invalid(field, "required", f"The {field} cannot be blank.")
    return _within(field, line, longest)


def paragraphs(field: str, text: str, longest: int) -> str:
    lines = "\n".join(one_line(line) for line in text.splitlines())
    return _within(field, re.sub("\n{3,}", "\n\n", lines).strip(), longest)


def _within(field: str, text: str, longest: int) -> str:
    if len(text) > longest:
        raise Invalid(field, "too-long", f"The {field} can have at most {longest:,} characters.")
    return text


def words(text: str) -> list[str]:
    """Lower-case ASCII words, so that matching ignores case, accents and script."""
    return [word[:TERM_LENGTH].lower() for word in _WORD.findall(_fold(text))]


def search_terms(name: str, handle: str) -> set[str]:
    # Scripts written without spaces fold to CamelCase, whose inner words should match too.
    inner = [word[:TERM_LENGTH].lower() for word in _INNER_WORD.findall(_fold(name))]
    return {*words(name)[:10], *inner[:6], *words(handle)}


def _fold(text: str) -> str:
    return anyascii(text).replace("'", "")
