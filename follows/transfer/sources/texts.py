"""The one way in which a file, a dump or an upload is opened as text."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile
from typing import BinaryIO

import charset_normalizer

from follows.transfer.sources.cells import quoted
from follows.transfer.sources.tables import BadSource

HEAD = 200_000
LONGEST_LINE = 1 << 20
COMMENT = ("#", "%")

# With GB18030 among these, one accented name in a file is taken for Chinese.
_RECOGNISED = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
# Each key matches a file's first bytes. Its value is the cause, and what the file is.
_OTHER_FORMATS = {
    rb"PK\x03\x04": ("archive", "a zip archive or a workbook. Unpack it, or save the sheet as CSV"),
    rb"\xd0\xcf\x11\xe0": ("archive", "an Excel workbook. Save the sheet as CSV"),
    rb"PGDMP": ("binary", "a pg_dump archive. Turn it into SQL with: pg_restore --file dump.sql"),
    rb"(?s).{257}ustar": ("archive", "a tar archive. Unpack it, and name the file inside"),
    rb"\x28\xb5\x2f\xfd": ("archive", "compressed with zstd. Unpack it first"),
    rb"\W*<[!?a-zA-Z]": ("markup", "HTML or XML, which is not read. Convert it to CSV"),
    rb"\W*window\.YTD\.": (
        "script",
        "a JavaScript file from a Twitter (X) archive. It lists one person's contacts by their "
        "numbers on that site, and does not say whose they are, so it holds no graph",
    ),
}


def encoding_of(content: BinaryIO) -> str | None:
    """Judges by the first part that is not plain ASCII. None is an encoding that must be named."""
    parts = iter(partial(content.read, HEAD), b"")
    part = next((part for part in parts if not part.isascii()), b"")
    # The sample must not end in the middle of a character.
    rest = takewhile(lambda more: not more.isascii(), iter(partial(content.read, 4), b""))
    sample = part + b"".join(islice(rest, HEAD))
    # The usual threshold refuses a short list of Finnish names.
    found = charset_normalizer.from_bytes(sample, cp_isolation=_RECOGNISED, threshold=0.5).best()
    return None if found is None else found.encoding


def refuse_other_formats(name: str, head: bytes) -> None:
    for start, (cause, what) in _OTHER_FORMATS.items():
        if re.match(start, head):
            raise BadSource(f"{name} is {what}.", cause=cause)


def is_json(start: str) -> bool:
    return bool(re.match(r'[\s\ufeff]*(\{\s*["}]|\[\s*[\[\]{"]|\[\s*\d+\s*,)', start))


def is_data(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(COMMENT)


@dataclass
class Text:
    """It can be read any number of times. Every kind of line end becomes a line feed."""

    name: str
    opened: Callable[[], AbstractContextManager[BinaryIO]]
    encoding: str
    errors: str = "surrogateescape"
    notes: list[str] = field(default_factory=list)
    show_progress: Callable[[], None] = lambda: None

    def pieces(self) -> Iterator[str]:
        """Large parts of the text. Each stops at a line end, unless that line is very long."""
        try:
            with self.opened() as raw, io.TextIOWrapper(raw, self.encoding, self.errors) as file:
                while piece := file.read(HEAD) + file.readline(LONGEST_LINE):
                    self.show_progress()
                    yield piece
        except UnicodeError:
            raise BadSource(f"{self.name} is cut off, or is not {self.encoding}.") from None

    def checked_pieces(self) -> Iterator[str]:
        """Refuses bytes that are not text. A dump skips this, as it may hold binary columns."""
        line = 1
        for piece in self.pieces():
            if fault := _NOT_TEXT.search(piece):
                line += piece.count("\n", 0, fault.start())
                if "\0" in piece:
                    message = (
                        f"{self.name} is a binary file, is damaged on line {line:,}, or needs "
                        "an --encoding such as utf-16-le."
                    )
                    raise BadSource(message, cause="binary")
                message = f"Line {line:,} of {self.name} is not {self.encoding}: see --encoding."
                raise BadSource(message)
            line += piece.count("\n")
            # Joined files keep a byte-order mark each, and DOS ends a file with Ctrl-Z.
            yield piece.replace("\ufeff", "").replace("\x1a", "")

    def lines(self) -> Iterator[str]:
        """Each line keeps its line end."""
        count = 0
        for piece in filter(None, self.checked_pieces()):
            lines = io.StringIO(piece, newline="\n").readlines()
            count, last = count + len(lines), lines[-1]
            if len(last) > LONGEST_LINE or (len(last) == LONGEST_LINE and last[-1] != "\n"):
                raise BadSource(
                    f"Line {count:,} of {self.name} is longer than {LONGEST_LINE:,} characters."
                )
            # Many whole files end like this too, so it is no reason to stop.
            if last[-1] != "\n" and is_data(last):
                self.notes.append(
                    f"Warning: line {count:,} of {self.name} ({quoted(last)}) has no line end. "
                    "It was read as it stands: check that the file is not cut off."
                )
            yield from lines
