"""SQL dumps of MySQL, MariaDB, PostgreSQL and SQLite. They are parsed, and never run."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from functools import partial
from itertools import chain
from typing import NamedTuple

from dateutil import tz

from follows.transfer.sources import sql_values
from follows.transfer.sources.cells import listed
from follows.transfer.sources.definitions import Column, Definition, table_name, unquoted
from follows.transfer.sources.sql_scanner import COMMENT, NAME, PART, Scanner, pattern
from follows.transfer.sources.tables import BadSource, Reject, Row, Table

# What stands between statements: spaces, comments, and the commands of a client such as psql.
_GAP = pattern(rf"(?>(?:[\s;\ufeff]++|{COMMENT}|[#\\][^\n]*+\n)+)")
# A line such as a warning must not take the next statement with it.
_STRAY = pattern(r"(?!CREATE|WITH|PREPARE|EXPLAIN)[^;\n]*+\s*\n(?=(INSERT|CREATE|COPY)\s)")
_CREATE = pattern(
    rf"CREATE\s+(?:\w+\s+){{0,2}}TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?({NAME})\s*"
    rf"(?:\(|PARTITION\s+OF\s+({NAME}))"
)
_ALTER = pattern(
    rf"ALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?:ONLY\s+)?({NAME})\s*(?:ATTACH\s+PARTITION\s+({NAME}))?"
)
_INTO = rf"(?:INSERT|REPLACE)\s+(?:\w+\s+){{0,2}}INTO\s+({NAME})"
_INSERT = pattern(rf"{_INTO}\s*(?:\(([^)]*+)\))?\s*(?:OVERRIDING\s+\w+\s+VALUE\s+)?VALUES?\s*")
_COPY = pattern(rf"COPY\s+({NAME})\s*(?:\(([^)]*+)\))?\s*FROM\s+stdin;[^\n]*\n")
# These two change rows in ways that only running them would show, as INSERT ... SELECT does.
_OTHER_INSERT = pattern(_INTO)
_CHANGE = pattern(
    r"(?:UPDATE|DELETE|TRUNCATE|DROP\s+TABLE)\s+"
    r"(?>(?:(?:LOW_PRIORITY|QUICK|IGNORE|OR\s+\w+|FROM|TABLE|ONLY|IF\s+EXISTS)\s+)*)"
    rf"({NAME}(?>(?:\s*,\s*{NAME})*))"
)
_USE = pattern(rf"USE\s+({PART})")
# The bodies of triggers, routines and rules hold statements that are not data.
_MAKE = r"CREATE\s+(?:OR\s+REPLACE\s+)?(?:TEMP\w*\s+|DEFINER=\S+\s+)?"
_END = pattern(r"(?:\s*|.*?;\s*)END\s*;")
# For the start of each kind of body, the pattern that reads on to its end.
_ROUTINES = {
    pattern(r"DELIMITER\s+(?!;\s)"): pattern(r".*?\nDELIMITER\s+;\s"),
    pattern(rf"{_MAKE}TRIGGER\s[^;]*?\bBEGIN\b"): _END,
    pattern(rf"{_MAKE}(FUNCTION|PROCEDURE)\s[^;]*?\bBEGIN\s+ATOMIC\b"): _END,
    pattern(rf"{_MAKE}RULE\s[^;]*?\bDO\s+(\w+\s+)?\("): pattern(r".*?\)\s*;(?<=\s\);)"),
}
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
    r"(?s)\A-- phpMyAdmin SQL Dump.*\nSTART TRANSACTION;": "COMMIT;",
}
_SET = r"(?im)^[ \t]*(?:/\*!\d+ )?SET (?:SESSION )?"
# The names that databases have for encodings, where Python has others.
_ENCODINGS = {
    "latin1": "cp1252", "gbk": "gb18030", "gb2312": "gb18030", "koi8r": "koi8_r", "koi8u": "koi8_u",
    "utf8mb3": "utf-8", "utf8mb4": "utf-8",
}  # fmt: skip


class _Rows(NamedTuple):
    """One INSERT or COPY. Each row has its line and its values as written, which `value` reads."""

    table: str
    columns: list[str] | None
    rows: Iterator[tuple[int, list[str]]]
    value: Callable[[str], sql_values.Value]


def is_dump(head: str) -> bool:
    """`head` is the start of the file, here and below."""
    return bool(_STATEMENT.search(head))


def declared_encoding(head: bytes) -> str | None:
    setting = _SET + r"(?:NAMES|client_encoding =|character_set_client =) '?(\w+)"
    said = re.search(setting.encode(), head)
    name = re.sub("^win", "cp", said[1].decode().lower()) if said else ""
    try:
        "a".encode(name := _ENCODINGS.get(name, name))
    except (LookupError, UnicodeError):
        return None
    return name


class Dump:
    """A dump is read once to find its tables, and once more for each that is wanted."""

    def __init__(
        self, name: str, head: str, texts: Callable[[], Iterator[str]], notes: list[str]
    ) -> None:
        """`texts` reads the file anew in pieces. Notes for the operator are added to `notes`."""
        self._name, self._head, self._texts, self._notes = name, head, texts, notes
        # MySQL quotes text in its own way. These signs show its tools, or a shop that runs on it.
        standard = re.search(r"PostgreSQL |^PRAGMA |^BEGIN TRANSACTION", head[:2000], re.MULTILINE)
        self._mysql = not standard and bool(re.search(r"`|/\*M?!|ENGINE ?=|shc_sns", head))
        self._syntax = sql_values.Syntax(self._mysql)
        self._defined: dict[str, Definition] = {}
        self._changed_later: set[str] = set()
        self._tail = ""

    def tables(self) -> list[Table]:
        for found in self._walk(None):
            if found.columns and found.table not in self._defined:
                self._defined[found.table] = Definition(
                    {n.lower(): Column(n) for n in found.columns}
                )
        for first, last in _FRAMES.items():
            if re.search(first, self._head[:2000]) and last not in self._tail:
                raise BadSource(f'{self._name} is cut off: it does not end with "{last}".')
        if not self._defined:
            raise BadSource(f"{self._name} has no CREATE TABLE, and no INSERT that names columns.")
        return [self._table(name, definition) for name, definition in self._defined.items()]

    def _table(self, name: str, definition: Definition) -> Table:
        columns, zone = list(definition.columns.values()), self._zone()
        # Only these types are moments, which are written out in the zone of the session.
        zoned = pattern(r"timestamp\b" if self._mysql else r"timestamp(tz|\S* with time zone)")
        return Table(
            listed(name),
            [column.name for column in columns],
            partial(self._read, name),
            own_key=definition.own_key(),
            references={n: to for n, column in enumerate(columns) if (to := column.reference)},
            zones={n: zone for n, c in enumerate(columns) if zone and zoned.match(c.described)},
            is_partition=definition.parent in self._defined,
        )

    def _zone(self) -> tzinfo | None:
        """The time zone that the dump sets for its session, if it does."""
        setting = (
            r"""time[_ ]?zone ?(?:=|TO)? ?['"](?:([-+]\d\d?:[0-5]\d)|([A-Z][\w/]{2,40}))['"]"""
        )
        said = re.search(_SET + setting, self._head)
        return tz.gettz(f"UTC{said[1]}" if said[1] else said[2]) if said else None

    def _read(self, name: str, wanted: Sequence[int], reject: Reject) -> Iterator[Row]:
        """Yields a table's rows, each as its line and the values of the `wanted` columns."""
        family = self._with_partitions(name)
        if family & self._changed_later:
            raise BadSource(
                f"{self._name} changes {listed(name)} with statements that would have to be run. "
                "Load it into a database, and import from there."
            )
        declared = self._defined[name]
        columns = [list(declared.columns.values())[place] for place in wanted]
        defaults = [c.default and self._syntax.value(c.default) for c in columns]
        # A row that leaves out an auto-increment column gets the id that a database would give.
        counter = next((n for n, column in enumerate(columns) if column.counts_up), None)
        last_id, places = declared.first_id - 1, None
        for found in self._walk(family):
            width = None
            for line, items in found.rows:
                if len(items) != width:
                    given = self._given(found, len(items))
                    if len(items) != len(given):
                        reject(line, f"it has {len(items)} values for {len(given)} columns")
                        continue
                    width, places = len(given), self._places(columns, given)
                row = [
                    default if n is None or items[n].strip() == "DEFAULT" else found.value(items[n])
                    for n, default in zip(places or (), defaults, strict=True)
                ]
                if counter is not None and row[counter] is None:
                    row[counter] = str(last_id + 1)
                    self._note(f"{listed(name)} has rows without ids. They were numbered in order.")
                if counter is not None and re.fullmatch("[0-9]{1,19}", str(row[counter])):
                    last_id = max(last_id, int(str(row[counter])))
                yield line, *row

    def _given(self, found: _Rows, count: int) -> list[str]:
        """The columns that a row has values for. SQLite silently omits generated ones."""
        if found.columns:
            return [name.lower() for name in found.columns]
        columns = self._defined[found.table].columns
        stored = [name for name, column in columns.items() if not column.is_generated]
        return stored if count == len(stored) else list(columns)

    def _places(self, columns: list[Column], given: list[str]) -> list[int | None]:
        """Where each column stands among the given ones, or None if the row leaves it out."""
        places = [given.index(n) if (n := c.name.lower()) in given else None for c in columns]
        for column, place in zip(columns, places, strict=True):
            if place is None and column.is_generated:
                self._note(
                    f"Warning: the database works out {listed(column.name)}, and a dump does not "
                    "hold it. To have it read, import from the database itself."
                )
        return places

    def _note(self, note: str) -> None:
        if note not in self._notes:
            self._notes.append(note)

    def _with_partitions(self, name: str) -> set[str]:
        family = {name}
        while more := {n for n, d in self._defined.items() if d.parent in family} - family:
            family |= more
        return family

    def _walk(self, wanted: set[str] | None) -> Iterator[_Rows]:
        """Yields the statements that fill the wanted tables.

        With None it is the first pass, which yields every one, skips its rows and notes the tables.
        """
        scanner = Scanner(self._name, chain(self._noting_the_tail(), ["\n"]), self._mysql)
        database, filled = "", set()
        while not scanner.at_end():
            if scanner.take(_GAP):
                continue
            if start := scanner.take(_INSERT) or scanner.take(_COPY):
                is_copy = start.re is _COPY
                found = _Rows(
                    self._known(start[1], database),
                    [unquoted(name) for name in start[2].split(",")] if start[2] else None,
                    sql_values.copied(scanner) if is_copy else self._syntax.inserted(scanner),
                    sql_values.copied_value if is_copy else self._syntax.value,
                )
                filled.add(found.table)
                if wanted is None or found.table in wanted:
                    yield found
                if wanted is None or found.table not in wanted:
                    sql_values.skip_copied(scanner) if is_copy else scanner.rest_of_statement()
            elif start := scanner.take(_CREATE) or scanner.take(_ALTER):
                rest = scanner.rest_of_statement(keep=True)
                if wanted is None:
                    self._define(start, rest, database)
            elif end := next((e for s, e in _ROUTINES.items() if scanner.take(s)), None):
                scanner.expect(end, "the routine")
            elif not scanner.take(_STRAY):
                if start := scanner.take(_USE):
                    database = unquoted(start[1])
                elif start := scanner.take(_OTHER_INSERT):
                    self._changed_later.add(self._known(start[1], database))
                elif start := scanner.take(_CHANGE):
                    # Many tools empty a table before they fill it, which changes no row.
                    named = {self._known(name, database) for name in re.findall(NAME, start[1])}
                    self._changed_later |= named & filled
                scanner.rest_of_statement()

    def _noting_the_tail(self) -> Iterator[str]:
        for text in self._texts():
            self._tail = (self._tail + text)[-2000:]
            yield text

    def _known(self, written: str, database: str) -> str:
        """The table's name as it was defined. Adminer names the schema only in CREATE TABLE."""
        name = table_name(written, database)
        if name in self._defined:
            return name
        alike = (known for known in self._defined if known.lower().endswith(f".{name.lower()}"))
        return next(alike, name)

    def _define(self, start: re.Match[str], rest: str, database: str) -> None:
        """Takes in a CREATE or ALTER TABLE. `other` is the parent or partition that it names."""
        name, other = (self._known(written or "", database) for written in start.groups())
        if start.re is _CREATE and name not in self._defined:
            definition = self._defined[name] = Definition(parent=other if start[2] else None)
            if other in self._defined:
                definition.columns = self._defined[other].columns
            for item in () if start[2] else self._syntax.definitions(rest):
                definition.declare(item)
            if first_id := re.search(r"(?i)\bAUTO_INCREMENT\s*=\s*([0-9]{1,18})", rest):
                definition.first_id = int(first_id[1])
        elif start.re is _ALTER and other in self._defined:
            self._defined[other].parent = name
        elif start.re is _ALTER and name in self._defined:
            for action in self._syntax.definitions(f"{rest})"):
                self._defined[name].alter(action)
