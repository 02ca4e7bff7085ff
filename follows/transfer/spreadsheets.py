"""Keeps a spreadsheet from running a cell of a CSV file as a formula."""

import re

# Where the list separator is a semicolon, what follows one begins a cell, quoted or not.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@＝＋－＠])""")


def as_text(cell: str) -> str:
    return _FORMULA.sub(r"\1'", cell)
