"""Cleaning and folding of what people type."""

import re
import unicodedata
from itertools import islice

import regex
from anyascii import anyascii

# A limit counts the characters that a reader sees, and allows this many code points for each:
# as many as the longest emoji has.
CODE_POINTS_EACH = 10
TERM_LENGTH = 30
HINT_LENGTH = 4
# No name, handle, id or password has more code points than this.
LONGEST_NORMALISED = 1000

# Control characters, halves of surrogate pairs, and the overrides that reverse nearby text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_BLANK_LOOKING = frozenset("\u115f\u1160\u2800\u3164\uffa0")
_BLANK = ("Z", "M", "Cf", "Cc")
_NOT_ASCII = re.compile("[^\0-\x7f]+")
_WORD = re.compile("[A-Za-z0-9]+")
_CHARACTER = regex.compile(r"\X")

_APOSTROPHES = "'‘’ʼ´`"
# Stands where a word may start though nothing shows it. Cleaned text never holds it.
_SEAM = "\x01"
_UNSPACED = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SEAMS = regex.compile(
    # Around each character of a script without spaces, after O' and the like, and after the
    # Arabic article and "Abd".
    rf"(?<=\w)(?={_UNSPACED})(?!\p{{M}})|(?<={_UNSPACED})(?=\p{{Latin}})"
    rf"|(?<=\w[{_APOSTROPHES}])(?=\w\w)|(?<=\b(?:ال|عبد|عبدال))(?=\w\w)"
)
# A quick test that spares most names the pattern above.
_MAY_HAVE_SEAMS = re.compile(f"[{_APOSTROPHES}\u0600-\U0010ffff]")
# Each kind of place where a search may start, and how many of that kind are indexed.
_STARTS = (
    (re.compile(f"[A-Za-z0-9][A-Za-z0-9{_SEAM}]*"), 15),
    (re.compile(f"(?<=[a-z]){_SEAM}*[A-Z]"), 6),
    (re.compile(f"{_SEAM}[A-Za-z0-9]"), 12),
)
_OPTIONAL_MARKS = regex.compile(r"[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}]]", regex.VERSION1)
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "Ø": "Oe"}
)


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def is_blank(text: str) -> bool:
    """Says whether it shows nothing, having only spaces, marks and invisible characters."""
    return all(c in _BLANK_LOOKING or unicodedata.category(c).startswith(_BLANK) for c in set(text))


def cut(text: str, longest: int) -> str:
    """Returns as many whole characters as a limit of `longest` allows."""
    if len(text) <= longest:
        return text
    room = longest * CODE_POINTS_EACH
    ends = (found.end() for found in islice(_CHARACTER.finditer(text[: room + 1]), longest))
    return text[: max((end for end in ends if end <= room), default=0)]


def normalised(text: str) -> str:
    """Returns text in Unicode's form NFKC, unless it is too long to be anything that we store.

    The time to normalise grows with the square of the length of a run of accents.
    """
    return unicodedata.normalize("NFKC", text) if len(text) <= LONGEST_NORMALISED else text


def words(text: str) -> list[str]:
    """Lower-case ASCII words, so that matching ignores case, accents and script."""
    folded = _fold(text[:LONGEST_NORMALISED]).lower()
    return [word[:TERM_LENGTH] for word in _WORD.findall(folded)]


def plainly(text: str) -> str:
    """Normalises text, and drops the vowel marks that Arabic and Hebrew can omit."""
    return _OPTIONAL_MARKS.sub("", normalised(text))


def unspaced_characters(text: str) -> set[str]:
    """Returns the characters that belong to scripts which are written without spaces."""
    return set(regex.findall(_UNSPACED, text))


def search_terms(name: str, handle: str | None) -> set[str]:
    """A user's rows in the index. They are stored, so a change here needs a migration.

    Ann Adams has "annadams#3 adam anna" and "adams adam anna". A term begins with the rest of the
    name, from one place where a search may start. "#3" is the length of its first word, which
    tells her from an Anna. The hints that follow are the beginnings of all her terms.
    """
    runs = _runs(name)
    if not name.isascii() and (respelled := plainly(name).translate(_UMLAUTS)) != name:
        runs |= _runs(respelled)
    if handle:
        # Most handles only repeat the name, or add a number to it.
        added = f"{handle}_".removeprefix("_".join(words(name)) + "_")
        runs |= _runs(handle if added.strip("_0123456789") else added)
    hints = " ".join(sorted({run.partition("#")[0][:HINT_LENGTH] for run in runs}))
    return {f"{run} {hints}" for run in runs}


def _runs(text: str) -> set[str]:
    seamed = _SEAMS.sub(_SEAM, text) if _MAY_HAVE_SEAMS.search(text) else text
    folded, runs = _fold(seamed), set()
    for pattern, most in _STARTS:
        for start in islice(pattern.finditer(folded), most):
            first, *later = _WORD.findall(folded[start.start() :].replace(_SEAM, "").lower())
            run = (first + "".join(later))[:TERM_LENGTH]
            runs.add(f"{run}#{len(first)}" if later and len(later[0]) > 2 else run)
    return runs


def _fold(text: str) -> str:
    # anyascii walks through its text in Python, so it is given only what it has to change.
    return _NOT_ASCII.sub(lambda found: anyascii(found[0]), text).replace("'", "")
