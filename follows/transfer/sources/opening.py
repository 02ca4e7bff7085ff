"""Recognises a source by its content, and finds the follows and the users in it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL

from follows.db import engines
from follows.db.sqlite import files as sqlite_files
from follows.transfer.options import Options
from follows.transfer.progress import Progress
from follows.transfer.sources import (
    choosing,
    columns,
    database,
    delimited,
    dump,
    json_rows,
    layout,
    names,
    texts,
)  # fmt: skip
from follows.transfer.sources.files import File
from follows.transfer.sources.tables import BadSource, Table, quoted
from follows.transfer.sources.texts import Text
from follows.transfer.workspace import Workspace

_NO_WESTERN_WORD = re.compile(r"[^\0-~]{3,}|(?<![A-Za-z])[^\0-~]{2}(?![A-Za-z])")


class Source(NamedTuple):
    follows: Table
    users: Table | None
    # How the source was understood, for the summary.
    notes: list[str]
    # The column of the users that a foreign key says the follows refer to.
    user_key: int | None = None


@contextmanager
def opened(where: str, options: Options, work: Workspace, progress: Progress) -> Iterator[Source]:
    """`where` is a path, "-" for standard input, or a database URL."""
    notes: list[str] = []
    with ExitStack() as stack:
        if not (url := _database_url(where)):
            file = File(Path("/dev/stdin" if where == "-" else where), work.folder, progress)
            if file.start(16).startswith(sqlite_files.MAGIC):
                url = URL.create("sqlite", database=str(file.unpacked_path().resolve()))
        if url:
            tables = stack.enter_context(database.tables(url, progress))
        else:
            tables = _tables_in(*_text(file, options, notes), options, work)

        if not url and tables[0].name == file.name:
            if options.table or options.users_table:
                raise BadSource(
                    f"{file.name} is a list, which has no tables. Leave out --table and "
                    "--users-table, and give any users with --names."
                )
            source = Source(tables[0], None, notes)
        else:
            follows = choosing.follows_table(tables, options, notes)
            users, key = choosing.users_table(tables, follows, options, notes)
            source = Source(follows, users, notes, key)
        if options.names:
            text, start = _text(File(options.names, work.folder, progress), options, notes)
            found = json_rows.tables(text, work) if texts.is_json(start) else []
            users = choosing.users_among(found) if found else names.table(text, options)
            source = source._replace(users=users)
        yield source


def file_of(where: str) -> Path | None:
    url = _database_url(where)
    return engines.sqlite_path(url) if url else Path(where)


def _database_url(where: str) -> URL | None:
    is_url = re.match(r"[\w+]+://", where)
    return engines.parse_url(where, "A source that is not a file") if is_url else None


def _text(file: File, options: Options, notes: list[str]) -> tuple[Text, str]:
    """With its start."""
    head = file.start(texts.HEAD)
    texts.refuse_other_formats(file.name, head)
    detected, said = texts.detected_encoding(head), options.encoding or dump.declared_encoding(head)
    encoding = said if said and detected not in texts.MARKED else detected
    text = Text(file.name, file.opened, encoding, notes=notes, show_progress=file.show_progress)
    start = next(text.pieces(), "")[: texts.HEAD]
    if not start.strip():
        raise BadSource(f"{file.name} is empty.")
    if encoding == "cp1252" and not said:
        if garbled := _NO_WESTERN_WORD.search(start):
            raise BadSource(
                f"{file.name} is not UTF-8, and as Windows-1252 it has {quoted(garbled[0])}.",
                *(["--encoding", one] for one in (texts.detected_encoding(head, None), encoding)),
            )
        notes.append(f"{file.name} is not UTF-8, and was read as Windows-1252 (see --encoding).")
    return text, start


def _tables_in(text: Text, start: str, options: Options, work: Workspace) -> list[Table]:
    if texts.is_json(start):
        return json_rows.tables(text, work)
    if dump.is_dump(start):
        return dump.Dump(text.name, start, text.pieces, text.notes).tables()
    if re.match(r"% *bip\b", start):
        raise BadSource(f"{text.name} is a bipartite graph: its second column does not hold users.")
    if re.match(r"% *sym\b|# *Undirected", start):
        text.notes.append(f"{text.name} says that it is undirected. Each row became one follow.")
    return [delimited.table(text, layout.of(text, lambda row: columns.is_header(row, options)))]
