"""Recognises a source by its content, and finds the follows and the users in it."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import URL

from follows.db import engines
from follows.db.sqlite import files as sqlite_files
from follows.transfer import own_files
from follows.transfer.options import BLANK, Options
from follows.transfer.progress import Progress
from follows.transfer.sources import (
    choosing,
    database,
    delimited,
    dump,
    ends,
    json_rows,
    layout,
    names,
    texts,
)
from follows.transfer.sources.cells import quoted
from follows.transfer.sources.files import File
from follows.transfer.sources.questions import Questions
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.texts import Text
from follows.transfer.workspace import Workspace

_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\0-~\ufeff]+[\w ]*")


@dataclass
class Source:
    follows: Table
    # The places of the follower and the followee. It is empty while they are in question.
    ends: list[int]
    users: Table | None = None
    # The column of the users that a foreign key says the follows refer to.
    user_key: int | None = None
    unread: Sequence[Table] = ()
    # How the source was understood, for the summary.
    notes: list[str] = field(default_factory=list)
    questions: Questions = field(default_factory=Questions)


@contextmanager
def opened(where: str, options: Options, work: Workspace, progress: Progress) -> Iterator[Source]:
    """`where` is a path, "-" for standard input, or a database URL."""
    notes: list[str] = []
    path, url = file_of(where), _database_url(where)
    for one in filter(None, (path, options.names)):
        own_files.refuse(one)
    with ExitStack() as stack:
        if path and not url:
            file = File(path, work.folder, progress)
            if file.start(16).startswith(sqlite_files.MAGIC):
                url = URL.create("sqlite", database=str(file.unpacked_path().resolve()))
        if url:
            tables = stack.enter_context(database.tables(url, progress))
        else:
            tables = _tables_in(*_text(file, options, notes), options, work)
        main, questions = choosing.main_table(tables, options), Questions(tables)
        if not options.rows_are and (kind := choosing.kind_of(main)) != "follows":
            doubt = f"{main.name} seems to hold {kind}. Say with --as what its rows are."
            questions.add(main, doubt, ["--as", BLANK])
        source = Source(main, ends.of(main, options, questions), notes=notes, questions=questions)
        with questions.gathered():
            if options.names:
                file = File(options.names, work.folder, progress)
                source.users = _names(file, options, work, notes)
            else:
                found = choosing.users_table(tables, main, source.ends, options)
                source.users, source.user_key = found
        source.unread = [t for t in tables if t not in (main, source.users) and not t.is_partition]
        if options.kind == "follows":
            choosing.ask_about_others(source.unread, options, questions)
            choosing.ask_about_privacy(source.unread, source.users, options, questions)
        yield source


def file_of(where: str) -> Path | None:
    url = _database_url(where)
    return engines.sqlite_path(url) if url else Path("/dev/stdin" if where == "-" else where)


def _database_url(where: str) -> URL | None:
    is_url = re.match(r"[\w+]+://", where)
    return engines.parse_url(where, "A source that is not a file") if is_url else None


def _text(file: File, options: Options, notes: list[str]) -> tuple[Text, str]:
    """The file as text, and its first part."""
    head = file.start(texts.HEAD)
    texts.refuse_other_formats(file.name, head)
    # --encoding is for both files of an import, and one of them may have a byte-order mark.
    is_marked = head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    said = None if is_marked else options.encoding or dump.declared_encoding(head)
    with file.opened() as content:
        encoding = said or texts.encoding_of(content)
    if encoding is None:
        raise BadSource(
            f"{file.name} is a binary file, or is neither Unicode nor Windows-1252. If it is text, "
            "name its encoding, such as gb18030 or cp1251.",
            ["--encoding", BLANK],
        )
    text = Text(file.name, file.opened, encoding, notes=notes, show_progress=file.show_progress)
    start = next(text.pieces(), "")[: texts.HEAD].lstrip("\ufeff")
    if not start.strip():
        raise BadSource(f"{file.name} is empty.")
    if (name := codecs.lookup(encoding).name) != "utf-8":
        # A wrong encoding shows in the first word that has more than ASCII.
        words = (_BEYOND_ASCII.search(piece) for piece in text.pieces() if not piece.isascii())
        shown = next((f" It has {quoted(word[0])}." for word in words if word), "")
        notes.append(f"{file.name} was read as {name} (see --encoding).{shown}")
    return text, start


def _names(file: File, options: Options, work: Workspace, notes: list[str]) -> Table:
    text, start = _text(file, options, notes)
    if not texts.is_json(start):
        return names.table(text, options)
    found = json_rows.tables(text, work, of_follows=False)
    return (choosing.usual_for_users(found) or found)[0]


def _tables_in(text: Text, start: str, options: Options, work: Workspace) -> list[Table]:
    if texts.is_json(start):
        return json_rows.tables(text, work, of_follows=True)
    if dump.is_dump(start):
        return dump.Dump(text.name, start, text.pieces, text.notes).tables()
    if re.match(r"% *bip\b", start):
        raise BadSource(f"{text.name} is a bipartite graph: its second column does not hold users.")
    if re.match(r"% *sym\b|# *Undirected", start):
        text.notes.append(f"{text.name} says that it is undirected. Each row became one follow.")
    table = delimited.table(text, layout.of(text, lambda row: ends.is_header(row, options)))
    if re.match(r'"?Account address\b', start):
        raise BadSource(
            f"{text.name} is one person's list from Mastodon, and does not say whose it is. Its "
            "owner can import it on the site, under Settings, Import and export."
        )
    # This comment begins KONECT's edge lists, whose third column is a weight.
    if table.sample and table.columns[2:] and re.match(r"% *a?sym\b", start):
        table.columns[2] = "weight"
    return [table]
