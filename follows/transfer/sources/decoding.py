"""Turns bytes into text, or says why they are not text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

from follows.transfer.sources.tables import BadSource

LONGEST_LINE = 1 << 20

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_OTHER_FORMATS = {
    rb"PK\x03\x04": "a zip archive or a workbook. Unpack it, or save the sheet as CSV",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook. Save the sheet as CSV",
    rb"PGDMP": "a pg_dump archive. Turn it into SQL with: pg_restore --file dump.sql",
    rb"(?s).{257}ustar": "a tar archive. Unpack it, and name the file inside",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it first",
    rb"\s*(\{\s*\"|\[\s*[\[{\"])": "JSON, which is not read. Convert it to CSV",
    rb"\s*<[!?a-zA-Z]": "HTML or XML, which is not read. Convert it to CSV",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
# Western text has an accented letter here and there. Other scripts have runs of high bytes.
_RUN_OF_HIGH_BYTES = re.compile(rb"[\x80-\xff]{3}|(?<![A-Za-z])[\x80-\xff]{2}(?![A-Za-z])")


def refuse_other_formats(name: str, head: bytes) -> None:
    for magic, what in _OTHER_FORMATS.items():
        if re.match(magic, head):
            raise BadSource(f"{name} is {what}.")


def marked_encoding(head: bytes) -> str | None:
    """What a byte-order mark says, or the zero bytes of UTF-16 without one."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if head[high::2].count(0) > len(head) / 4 and head[low::2].count(0) < len(head) / 40:
            return encoding
    return None


def require_text(name: str, start: str) -> None:
    # One here and there spoils only its own row.
    if len(_CONTROL.findall(start)) > 2 + len(start) // 100:
        raise BadSource(f"{name} is a binary file, not text.")
    if not start.strip():
        raise BadSource(f"{name} is empty.")


def encoding_of(name: str, head: bytes, given: str | None, notes: list[str]) -> str:
    """`head` is the start of the file."""
    encoding = marked_encoding(head) or given
    require_text(name, head.decode(encoding or "utf-8", "replace"))
    if encoding or _is_utf8(head):
        return encoding or "utf-8"
    if _RUN_OF_HIGH_BYTES.search(head) or not head.decode(errors="ignore").isascii():
        raise BadSource(
            f"{name} is not UTF-8. Name its encoding, as in --encoding {_likeliest(head)}."
        )
    notes.append(f"{name} is not UTF-8, and was read as Windows-1252 (see --encoding).")
    return "cp1252"


def _is_utf8(head: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def _likeliest(head: bytes) -> str:
    import charset_normalizer

    best = charset_normalizer.from_bytes(head).best()
    return best.encoding if best else "gb18030"


def decoded(
    name: str, chunks: Iterable[bytes], encoding: str, errors: str = "strict"
) -> Iterator[str]:
    """Every kind of line end becomes a line feed."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    line = 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise BadSource(
            f"Line {line:,} of {name} is not valid {encoding}. Name its encoding with --encoding."
        ) from None
    try:
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise BadSource(f"{name} is cut off, in the middle of a character.") from None


def lines_of(name: str, texts: Iterable[str]) -> Iterator[str]:
    """With their line ends. Memory is bounded even if there are none."""
    rest, line = "", 1
    for text in texts:
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise BadSource(f"{name} is damaged or binary: line {line:,} holds a zero byte.")
        # Joined files keep a byte-order mark each, and DOS ends a file with Ctrl-Z.
        text = rest + text.replace("\ufeff", "").replace("\x1a", "")
        end = text.rfind("\n") + 1
        rest = text[end:]
        line += text.count("\n")
        if len(rest) > LONGEST_LINE:
            raise BadSource(f"Line {line:,} of {name} is longer than {LONGEST_LINE:,} characters.")
        yield from io.StringIO(text[:end], newline="\n")
    if rest:
        yield rest
