"""SQL dumps of MySQL, MariaDB, PostgreSQL and SQLite. They are parsed, and never run."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from follows.transfer.sources import sql_values
from follows.transfer.sources.sql_scanner import COMMENT, Scanner, pattern
from follows.transfer.sources.tables import BATCH, BadSource, Batch, Table, picked

_PART = r"""(?:`[^`]++`|"[^"]++"|\[[^\]]++\]|[\w$]++)"""
_NAME = rf"{_PART}(?>(?:\.{_PART})*)"
_GAP = pattern(rf"(?>(?:[\s;\ufeff]++|{COMMENT}|[#\\][^\n]*+\n)+)")
_CREATE = pattern(rf"CREATE\s+(?:\w+\s+){{0,2}}TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?({_NAME})\s*\(")
_INTO = rf"(?:INSERT|REPLACE)\s+(?:\w+\s+){{0,2}}INTO\s+({_NAME})"
_INSERT = pattern(
    rf"{_INTO}\s*(?:\(([^)]*+)\))?\s*"
    r"(?:OVERRIDING\s+\w+\s+VALUE\s+)?VALUES?\s*"
)
_COPY = pattern(rf"COPY\s+({_NAME})\s*(?:\(([^)]*+)\))?\s*FROM\s+stdin;[^\n]*\n")
_OTHER_INSERT = pattern(_INTO)
_CHANGE = pattern(
    r"(?:UPDATE|DELETE|TRUNCATE|DROP\s+TABLE)\s+"
    r"(?>(?:(?:LOW_PRIORITY|QUICK|IGNORE|OR\s+\w+|FROM|TABLE|ONLY|IF\s+EXISTS)\s+)*)"
    rf"({_NAME}(?>(?:\s*,\s*{_NAME})*))"
)
_USE = pattern(rf"USE\s+({_PART})")
# The bodies of triggers and routines hold statements that are not data.
_ROUTINES = {
    pattern(r"DELIMITER\s+(?!;\s)"): pattern(r".*?\nDELIMITER\s+;\s"),
    pattern(r"CREATE\s+TRIGGER\s[^;]*?\bBEGIN\b"): pattern(r".*?;\s*END\s*;"),
}
_NOT_A_COLUMN = pattern(r"(CONSTRAINT|PRIMARY|UNIQUE|KEY|INDEX|FOREIGN|CHECK|FULLTEXT|SPATIAL)\b")
_COLUMN = pattern(rf"({_PART})\s*(\w*)")
_STATEMENT = re.compile(
    r"^[ \t]*(CREATE\s+TABLE\s|INSERT\s+(IGNORE\s+)?INTO\s|COPY\s.*FROM stdin;|/\*M?!\d{5}"
    r"|-- (MySQL|MariaDB|PostgreSQL database) dump|PRAGMA foreign_keys)",
    re.IGNORECASE | re.MULTILINE,
)
# What the tools write first and last. A dump that is cut between statements looks whole otherwise.
_FRAMES = {
    r"-- (MySQL|MariaDB) dump \d": "-- Dump completed",
    r"-- PostgreSQL database dump\n": "-- PostgreSQL database dump complete",
    r"\APRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;": "COMMIT;",
}


class _Rows(NamedTuple):
    table: str
    columns: list[str] | None
    rows: Iterator[tuple[int, list[str]]]
    value: sql_values.ValueReader


def is_dump(head: str) -> bool:
    return bool(_STATEMENT.search(head))


def declared_encoding(head: str) -> str | None:
    said = re.search(
        r"SET (?:NAMES|client_encoding =|character_set_client =) '?(\w+)", head, re.IGNORECASE
    )
    known = {"latin1": "cp1252", "win1252": "cp1252", "gbk": "gb18030", "gb2312": "gb18030"}
    return known.get(said[1].lower(), "utf-8") if said else None


class Dump:
    """Is read once to find its tables, and once more for each that is wanted."""

    def __init__(self, name: str, head: str, texts: Callable[[], Iterator[str]]) -> None:
        self._name, self._head, self._texts = name, head, texts
        standard = re.search(r"PostgreSQL database|^PRAGMA |^BEGIN TRANSACTION", head, re.MULTILINE)
        self._mysql = not standard and bool(re.search(r"`|/\*M?!|ENGINE ?=|shc_sns", head))
        self._syntax = sql_values.Syntax(self._mysql)
        self._tables: dict[str, Table] = {}
        self._changed_later: set[str] = set()
        self._tail = ""

    def tables(self) -> list[Table]:
        for found in self._walk(None):
            if found.columns and found.table not in self._tables:
                self._add(found.table, found.columns)
        for first, last in _FRAMES.items():
            if re.search(first, self._head[:2000]) and last not in self._tail:
                raise BadSource(f'{self._name} is cut off: it does not end with "{last}".')
        if not self._tables:
            raise BadSource(f"{self._name} has no CREATE TABLE, and no INSERT that names columns.")
        return list(self._tables.values())

    def _add(self, name: str, columns: list[str]) -> Table:
        self._tables[name] = Table(name, columns, partial(self._read, name))
        return self._tables[name]

    def _read(self, name: str, wanted: Sequence[int]) -> Iterator[Batch]:
        if name in self._changed_later:
            raise BadSource(
                f"{self._name} changes {name} with statements that would have to be run. "
                "Load it into a database, and import from there."
            )
        all_columns = [column.lower() for column in self._tables[name].columns]
        lines, rows, misfits = [], [], []
        for found in self._walk(name):
            given = [column.lower() for column in found.columns or all_columns]
            places = [given.index(c) if (c := all_columns[n]) in given else None for n in wanted]
            for line, items in found.rows:
                if len(items) == len(given):
                    lines.append(line)
                    rows.append([None if n is None else found.value(items[n]) for n in places])
                else:
                    misfits.append((line, f"it has {len(items)} values for {len(given)} columns"))
                if len(rows) + len(misfits) == BATCH:
                    yield picked(lines, rows, range(len(wanted)))._replace(misfits=misfits)
                    lines, rows, misfits = [], [], []
        yield picked(lines, rows, range(len(wanted)))._replace(misfits=misfits)

    def _walk(self, wanted: str | None) -> Iterator[_Rows]:
        """The statements that fill one table. With None those of all, whose rows are skipped."""
        scanner = Scanner(self._name, chain(self._noting_the_tail(), ["\n"]), self._mysql)
        database, filled = "", set()
        while not scanner.at_end():
            if scanner.take(_GAP):
                continue
            if start := scanner.take(_INSERT) or scanner.take(_COPY):
                is_copy = start.re is _COPY
                found = _Rows(
                    _table_name(database, start[1]),
                    [_unquoted(name) for name in start[2].split(",")] if start[2] else None,
                    sql_values.copied(scanner) if is_copy else self._syntax.inserted(scanner),
                    sql_values.copied_value if is_copy else self._syntax.value,
                )
                filled.add(found.table)
                if wanted in (None, found.table):
                    yield found
                if is_copy and wanted != found.table:
                    sql_values.skip_copied(scanner)
                elif wanted != found.table:
                    scanner.rest_of_statement()
            elif start := scanner.take(_CREATE):
                self._define(_table_name(database, start[1]), scanner.rest_of_statement(keep=True))
            elif end := next((e for s, e in _ROUTINES.items() if scanner.take(s)), None):
                scanner.expect(end, "the routine")
            else:
                if start := scanner.take(_USE):
                    database = _unquoted(start[1])
                elif start := scanner.take(_OTHER_INSERT):
                    self._changed_later.add(_table_name(database, start[1]))
                elif start := scanner.take(_CHANGE):
                    # Many tools empty a table before they fill it, which changes no row.
                    named = {_table_name(database, name) for name in re.findall(_NAME, start[1])}
                    self._changed_later |= named & filled
                scanner.rest_of_statement()

    def _noting_the_tail(self) -> Iterator[str]:
        for text in self._texts():
            self._tail = (self._tail + text)[-2000:]
            yield text

    def _define(self, name: str, body: str) -> None:
        if name in self._tables:
            return
        items = self._syntax.definitions(body)
        parts = [item.strip() for item in items if not _NOT_A_COLUMN.match(item.strip())]
        types = {_unquoted(m[1]): m[2].lower() for part in parts if (m := _COLUMN.match(part))}
        table = self._add(name, list(types))
        if self._mysql and "SET TIME_ZONE='+00:00'" in self._head:
            table.utc_columns = {column for column, kind in types.items() if kind == "timestamp"}


def _table_name(database: str, written: str) -> str:
    parts = [_unquoted(part) for part in re.findall(_PART, written)]
    return ".".join([database, *parts] if database and len(parts) == 1 else parts)


def _unquoted(name: str) -> str:
    return name.strip().strip('`"[]')
