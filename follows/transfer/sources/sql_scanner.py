"""Walks through SQL text that is too large to hold, a pattern at a time."""

import re
from collections.abc import Iterator

from follows.transfer.sources.tables import BadSource

LONGEST_ROW = 1 << 24
_LOOK_AHEAD = 1 << 16

# Groups are atomic, not possessive, which Python before 3.11.5 matches wrongly.
MYSQL_STRING = r"""'(?>(?:[^'\\]++|\\.|'')*)'|"(?>(?:[^"\\]++|\\.|"")*)\""""
STANDARD_STRING = r"""(?<=\b[Ee])'(?>(?:[^'\\]++|\\.|'')*)'|'(?>(?:[^']++|'')*)'|"[^"]*+\""""
COMMENT = r"--[^\n]*+\n|/\*.*?\*/"
PART = r"""(?:`[^`]++`|"[^"]++"|\[[^\]]++\]|[\w$]++)"""
NAME = rf"{PART}(?>(?:\.{PART})*)"


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.DOTALL)


class Scanner:
    def __init__(self, name: str, texts: Iterator[str], mysql: bool) -> None:
        self.name = name
        self._texts = texts
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0
        string = MYSQL_STRING if mysql else STANDARD_STRING + r"|(?<!\w)(\$\w*\$).*?\1"
        dollar = "" if mysql else r"|(?<=\w)\$|\$(?!\w*\$)"
        plain = r"""[^;'"`/-]++""" if mysql else r"""[^;'"`/$-]++"""
        # A string is taken only with the next character in sight, which may be a second quote.
        self._pieces = pattern(
            rf"(?>(?:{plain}|(?:{string})(?=.)|`[^`]*+`|{COMMENT}|-(?=[^-])|/(?=[^*]){dollar})+)"
        )

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def at_end(self) -> bool:
        return self._at == len(self._text) and not self._read_on()

    def take(self, short: re.Pattern[str]) -> re.Match[str] | None:
        """For a pattern that shows within the next 64 kB whether it matches."""
        while len(self._text) - self._at < _LOOK_AHEAD and self._read_on():
            pass
        if match := short.match(self._text, self._at):
            self._at = match.end()
        return match

    def expect(self, long: re.Pattern[str], what: str) -> re.Match[str]:
        """Reads on until the pattern matches."""
        while not (match := long.match(self._text, self._at)):
            waiting = len(self._text) - self._at
            if waiting > LONGEST_ROW:
                raise self.fault(f"{what} is longer than {LONGEST_ROW:,} characters, or never ends")
            if not self._read_on(waiting):
                raise BadSource(
                    f"{self.name} is cut off or damaged: {what} on line {self.line:,} has no end."
                )
        self._at = match.end()
        return match

    def rest_of_statement(self, keep: bool = False) -> str:
        kept = ""
        while not self.take(_END):
            piece = self.expect(self._pieces, "the statement")[0]
            kept += piece if keep and len(kept) < LONGEST_ROW else ""
        return kept

    def fault(self, what: str) -> BadSource:
        return BadSource(f"Line {self.line:,} of {self.name} cannot be read: {what}.")

    def _read_on(self, at_least: int = 0) -> bool:
        """Doubling what is held keeps the retries for a long row linear."""
        more = ""
        for text in self._texts:
            more += text
            if len(more) > at_least:
                break
        if more:
            self._line, self._counted = self.line, 1
            # One character stays, for patterns that look behind.
            self._text = (self._text[self._at - 1 :] if self._at else " ") + more
            self._at = 1
        return bool(more)


_END = pattern(";")
