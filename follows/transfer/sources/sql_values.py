"""The rows of INSERT and COPY statements, and the values in them."""

import re
from collections.abc import Iterator

from follows.transfer.sources.sql_scanner import (
    COMMENT,
    MYSQL_STRING,
    STANDARD_STRING,
    Scanner,
    pattern,
)

Value = str | bytes | None

_ESCAPES = {"0": "\0", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_HEX = pattern(r"0x((?:[0-9a-f]{2})+)|x'((?:[0-9a-f]{2})*)'")
_BITS = pattern(r"b'([01]{1,64})'")
_COPY_LINE = pattern(r"([^\n]*+)\n")
_COPY_LINES = pattern(r"(?>(?:(?!\\\.\n)[^\n]*+\n)+)|(?=\\\.\n)")
_COPY_END = pattern(r"\\\.\n")
_SURROGATE = re.compile("[\udc80-\udcff]")


class Syntax:
    """MySQL has backslash escapes in its strings, and the standard has not."""

    def __init__(self, mysql: bool) -> None:
        self._mysql = mysql
        string = MYSQL_STRING if mysql else STANDARD_STRING
        inside = rf"""[^'"`()]++|{string}|`[^`]*+`"""
        for _ in range(4):
            group = rf"\((?>(?:{inside})*)\)"
            inside = rf"""[^'"`()]++|{string}|`[^`]*+`|{group}"""
        self._row = pattern(rf"\(((?>(?:{inside})*))\)(?>(?:\s|{COMMENT})*)(?:(,)\s*+|(?=[^-/]))")
        self._item = pattern(rf"""((?>(?:[^'"`(),]++|{string}|`[^`]*+`|{group})*)),""")
        self._string = pattern(string)
        self._comments = pattern(rf"({string}|`[^`]*+`)|{COMMENT}")
        self._gap = pattern(rf"(?>(?:\s|{COMMENT})*)")

    def items(self, text: str) -> list[str]:
        """Splits at the commas that are in no string and no brackets."""
        if "'" not in text and '"' not in text and "(" not in text:
            return text.split(",")
        found, at, text = [], 0, text + ","
        while match := self._item.match(text, at):
            found.append(match[1])
            at = match.end()
        return found

    def definitions(self, body: str) -> list[str]:
        """The items of a CREATE TABLE, from the text after its opening bracket."""
        plain = self._comments.sub(lambda match: match[1] or " ", body)
        inside = self._row.match(f"({plain};")
        return self.items(inside[1]) if inside else []

    def inserted(self, scanner: Scanner) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and unread values, up to the end of the statement."""
        while True:
            line = scanner.line
            row = scanner.expect(self._row, "the row")
            yield line, self.items(row[1])
            if not row[2]:
                scanner.rest_of_statement()
                return
            scanner.take(self._gap)

    def value(self, item: str) -> Value:
        item = item.strip()
        if item.isdecimal():
            return item
        if digits := _HEX.fullmatch(item):
            return bytes.fromhex(digits[1] or digits[2])
        if bits := _BITS.fullmatch(item):
            return str(int(bits[1], 2))
        # Around a string may stand a character set, a cast, or SQLite's replace() for line ends.
        string = self._string.search(item)
        if string is None:
            return None if item.upper() == "NULL" else item
        quote, before = string[0][0], item[: string.start()].lower()
        text = string[0][1:-1]
        if self._mysql or before == "e":
            text = re.sub(rf"\\(.)|{quote}({quote})", _unescaped, text, flags=re.DOTALL)
        else:
            text = text.replace(quote * 2, quote)
        if before.startswith(("replace(", "unistr(")):
            text = re.sub(r"\\(?:[nr]|u000[ad])", "\n", text)
        return _bytes_if_binary(text)


def copied(scanner: Scanner) -> Iterator[tuple[int, list[str]]]:
    while True:
        line = scanner.line
        text = scanner.expect(_COPY_LINE, "the table's data")[1]
        if text == "\\.":
            return
        yield line, text.split("\t")


def skip_copied(scanner: Scanner) -> None:
    while not scanner.take(_COPY_END):
        scanner.expect(_COPY_LINES, "the table's data")


def copied_value(item: str) -> Value:
    return None if item == "\\N" else _bytes_if_binary(_ESCAPED.sub(_unescaped, item))


def _unescaped(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[1], match[1]) if match[1] else match[2]


def _bytes_if_binary(text: str) -> str | bytes:
    """A dump holds binary columns as they are, whatever its encoding."""
    if text.isascii() and "\0" not in text:
        return text
    return (
        text.encode(errors="surrogateescape") if "\0" in text or _SURROGATE.search(text) else text
    )
