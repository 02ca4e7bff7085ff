"""Recognises a source by its content, and finds the follows and the users in it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL

from follows.db import engines, sqlite_files
from follows.transfer.options import Options
from follows.transfer.progress import Progress
from follows.transfer.sources import columns, database, decoding, delimited, dump, layout, names
from follows.transfer.sources.files import File
from follows.transfer.sources.tables import BadSource, Table, listed, quoted


class Source(NamedTuple):
    follows: Table
    users: Table | None
    # How the source was understood, for the summary.
    notes: list[str]


@contextmanager
def opened(where: str, options: Options, scratch: Path, progress: Progress) -> Iterator[Source]:
    """`where` is a path, "-" for standard input, or a database URL."""
    notes: list[str] = []
    with ExitStack() as stack:
        tables: list[Table] | Table
        if url := _database_url(where):
            tables = stack.enter_context(database.tables(url, progress))
        else:
            file = File(Path("/dev/stdin" if where == "-" else where), scratch, progress)
            if file.head().startswith(sqlite_files.MAGIC):
                url = URL.create("sqlite", database=str(file.unpacked_path().resolve()))
                tables = stack.enter_context(database.tables(url, progress))
            else:
                tables = _dump_tables(file, options, notes) or _text_table(file, options, notes)

        if isinstance(tables, Table):
            follows, users = tables, None
        else:
            follows = columns.follows_table(tables, options)
            users = None if options.names else columns.users_table(tables, follows, options)
            if users is None and options.names is None:
                notes.append("No table of users was read (see --users-table).")
            if unread := columns.unread_tables([t for t in tables if t is not follows]):
                notes.append(f"Warning: no blocks or requests are read from {listed(unread)}.")
        if options.names:
            file = File(options.names, scratch, progress)
            users = names.table(file.name, _lines(file, options, notes), options, notes)
        yield Source(follows, users, notes)


def file_of(where: str) -> Path | None:
    url = _database_url(where)
    return engines.sqlite_path(url) if url else Path(where)


def _database_url(where: str) -> URL | None:
    is_url = re.match(r"[\w+]+://", where)
    return engines.parse_url(where, "A source that is not a file") if is_url else None


def _dump_tables(file: File, options: Options, notes: list[str]) -> list[Table] | None:
    head = file.head()
    decoding.refuse_other_formats(file.name, head)
    marked = decoding.marked_encoding(head)
    start = re.sub("\r\n?", "\n", head.decode(marked or "utf-8", "replace"))
    if not dump.is_dump(start):
        return None
    declared = dump.declared_encoding(start)
    encoding = marked or options.encoding or declared
    encoding = encoding or decoding.encoding_of(file.name, head, None, notes)
    # Binary columns are dumped as they are, so a byte that is not text is no fault of the file.
    return dump.Dump(
        file.name,
        start,
        lambda: decoding.decoded(file.name, file.chunks(), encoding, "surrogateescape"),
    ).tables()


def _text_table(file: File, options: Options, notes: list[str]) -> Table:
    if options.table or options.users_table:
        raise BadSource(f"{file.name} is a list, which has no tables. Give users with --names.")
    lines = _lines(file, options, notes)
    start = "".join(islice(lines(), 5))
    if re.match(r"% *bip\b", start):
        raise BadSource(f"{file.name} is a bipartite graph: its second column does not hold users.")
    if re.match(r"% *sym\b|# *Undirected", start):
        notes.append(
            f"{file.name} says that it is undirected. Each row became one follow, not two."
        )
    return delimited.table(file.name, lines, lambda row: columns.is_follows_header(row, options))


def _lines(file: File, options: Options, notes: list[str]) -> delimited.Lines:
    head = file.head()
    decoding.refuse_other_formats(file.name, head)
    encoding = decoding.encoding_of(file.name, head, options.encoding, notes)

    def lines() -> Iterator[str]:
        texts = decoding.decoded(file.name, file.chunks(), encoding)
        for number, line in enumerate(decoding.lines_of(file.name, texts), 1):
            # Many whole files end like this too, so it is no reason to stop.
            if line[-1] != "\n" and layout.is_data(line):
                notes.append(
                    f"Warning: line {number:,} of {file.name} ({quoted(line)}) has no line end. "
                    "It was read as it stands: check that the file is not cut off."
                )
            yield line

    return lines
