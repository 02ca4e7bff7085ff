"""Keeps a spreadsheet from running a cell of a CSV file as a formula."""

import re

# Where the list separator is a semicolon, what follows one begins a cell, quoted or not.
_START = r"(^|[;\t\r\n])"
_FORMULA = r"""(?='*[\s"]*[-=+@＝＋－＠])"""
_UNGUARDED, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")


def as_text(cell: str) -> str:
    return _UNGUARDED.sub(r"\1'", cell)


def as_it_was(cell: str) -> str:
    """Undoes `as_text`."""
    return _GUARDED.sub(r"\1", cell)
