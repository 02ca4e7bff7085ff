"""What the search index cannot tell, since it folds every name to ASCII letters and digits."""

import re
import unicodedata
from collections.abc import Callable
from enum import IntEnum
from itertools import islice, product

from follows.common import text

MOST_RESPELLINGS = 8

# Arabic letters that people type for one another, and that fold differently. Each pair is a place
# in a word, and the letters to try there.
_MIXED_UP = ((re.compile("[ىيی]$"), "ىي"), (re.compile("^[اآ]"), "اآ"))
# Variants of three Arabic letters, such as the Persian ones, and the letter that each counts as.
_AS_ONE_LETTER = str.maketrans("ىیةک", "ييهك")


class Likeness(IntEnum):
    """How like a query a name is. The lowest is ranked first."""

    SAME = 0
    HAS_ITS_WORDS = 1
    HAS_ITS_LETTERS = 2
    FOLDS_ALIKE = 3


def respellings(query: str) -> list[str]:
    """The query without optional marks, and the other ways in which its Arabic words are typed."""
    forms_of_each_word = []
    for word in text.plainly(query).split():
        forms = [word]
        for place, letters in _MIXED_UP:
            forms += [place.sub(letter, form) for form in forms for letter in letters]
        forms_of_each_word.append(dict.fromkeys(forms))
    return [" ".join(words) for words in islice(product(*forms_of_each_word), MOST_RESPELLINGS)]


def is_plain(query: str) -> bool:
    """Whether it has only ASCII letters, digits and spaces, so that the index tells all."""
    return query.lower().split() == text.words(query)


def likeness_to(query: str) -> Callable[[str], Likeness]:
    """Gives a function that ranks a name by its script, its accents and signs such as # or +."""
    typed, plain = _caseless(query), is_plain(query)
    words, bare_words = typed.split(), _unaccented(typed).split()
    # Many Chinese characters fold to the same letters, and to the start of Latin names.
    characters = text.unspaced_characters(query)

    def likeness(name: str) -> Likeness:
        name = _caseless(name)
        if name == typed:
            return Likeness.SAME
        if plain:
            return Likeness.FOLDS_ALIKE
        if all(word in name for word in words):
            return Likeness.HAS_ITS_WORDS
        bare = _unaccented(name)
        if all(word in bare for word in bare_words) or (characters and characters <= set(name)):
            return Likeness.HAS_ITS_LETTERS
        return Likeness.FOLDS_ALIKE

    return likeness


def _caseless(name: str) -> str:
    return " ".join(text.plainly(name).casefold().split())


def _unaccented(name: str) -> str:
    letters = (c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
    return "".join(letters).translate(_AS_ONE_LETTER)
