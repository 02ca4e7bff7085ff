"""What a single cell holds, and how to show one in a message."""

import re
from uuid import UUID

from follows.accounts.external_ids import ANY_UUID

YES = frozenset(("1", "1.0", "t", "true", "y", "yes"))
NO = frozenset(("", "0", "0.0", "f", "false", "n", "no"))

NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
# In Unix seconds, this is the year 1973.
EARLIEST_LIKELY_TIME = 10**8
LONGEST_TIME = 64

_DATE = re.compile(r"\d+([-/.])\w+\1\d+|[A-Za-z]{3}.* \d{4}\b")
# How databases and their clients write a missing value, and the two values of a bit.
_SPELLINGS = {"NULL": "", "null": "", "Null": "", "\\N": "", "\x00": "0", "\x01": "1"}


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bytes | memoryview):
        text = bytes(cell).decode(errors="replace")
        is_binary = "\ufffd" in text or not text.isprintable()
        return str(UUID(bytes=bytes(cell))) if is_binary and len(cell) == 16 else text
    return str(cell)


def value_of(cell: object) -> str:
    """A flag or a state as text, which is empty if the value is missing."""
    text = cell_text(cell).strip()
    return "" if text.startswith("0000-00-00") else _SPELLINGS.get(text, text)


def is_uuid(cell: str) -> bool:
    return bool(re.fullmatch(ANY_UUID, cell))


def looks_like_time(cell: str) -> bool:
    if NUMBER.fullmatch(cell):
        is_large = float(cell.replace(",", ".")) >= EARLIEST_LIKELY_TIME
        return is_large or bool(COMPACT_DATE.fullmatch(cell))
    return len(cell) <= LONGEST_TIME and bool(_DATE.search(cell)) and not is_uuid(cell)


def quoted(cell: object) -> str:
    """For a message: short, and safe to print on a terminal."""
    text = cell_text(cell)
    short = text if len(text) <= 40 else text[:40] + "..."
    return f"'{short}'" if short.isprintable() else repr(short)


def listed(*names: str) -> str:
    return ", ".join(n if n.isprintable() and 0 < len(n) <= 64 else quoted(n) for n in names)
