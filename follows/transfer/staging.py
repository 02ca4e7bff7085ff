"""Copies a source into the workspace, and accounts for each of its columns on the way.

Its follows become `source_rows`, its users `members`, and an export's external ids `externals`.
"""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from more_itertools import chunked

from follows.common import clock
from follows.transfer import keys, members
from follows.transfer.exporting import ROLES
from follows.transfer.options import BLANK, DEFAULTS, NONE, KeyKind, Options
from follows.transfer.sources import columns, ends
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import listed, looks_like_time, quoted, value_of
from follows.transfer.sources.opening import Source
from follows.transfer.sources.tables import BadSource, Row
from follows.transfer.sources.times import Times
from follows.transfer.sources.values import Values, is_harmless_beside_follows
from follows.transfer.spreadsheets import as_it_was
from follows.transfer.summary import remarking
from follows.transfer.workspace import BATCH, Spool, Workspace

# A 1 shows a flag that is named like a time.
_NO_TIMES = keys.MISSING | {"1"}
_ROW_COUNT = """
    SELECT count(*) + (SELECT count(*) FROM source_rows) FROM remarks WHERE kind NOT LIKE '%member'
"""


class Plan(NamedTuple):
    # The two tables, by the names that remarks give them.
    follows: str
    users: str | None
    rows: int
    # None stands for words, which may be handles or external ids.
    keys: KeyKind | None
    has_external_ids: bool
    # It is the same for any run that has the same rows and users to write.
    fingerprint: str
    notes: list[str]


def stage(work: Workspace, source: Source, options: Options) -> Plan:
    row_columns = {"line": "BIGINT", "time": "BIGINT", "follower": "TEXT", "followee": "TEXT"}
    with (
        remarking(work) as remarks,
        work.filling("source_rows", **row_columns) as spool,
        work.filling("externals", spelling="TEXT", external_id="TEXT") as externals,
        work.filling("members", **members.COLUMNS) as member_spool,
    ):
        copier = _Copier(source, options, remarks)
        if source.ends:
            copier.copy(spool, externals)
            if not copier.first_keys:
                # With no rows, nothing shows by what kind of key the users are known.
                source.users, options = None, DEFAULTS
        kind, by_number = copier.kind, keys.share_of_numbers(copier.first_keys) > 1 / 2
        listed_by = members.copy(source, options, by_number, member_spool, remarks)
        source.questions.ask()
    rows = work.scalar(_ROW_COUNT)
    # A site may well have no blocks to export, and its users are then still worth importing.
    if not (rows or copier.options.rows_are or source.users):
        raise BadSource(f"{source.follows.name} holds no follows.")
    if source.unread:
        source.notes.append(f"Tables not read: {listed(*(table.name for table in source.unread))}.")
    in_members = kind == "id" and work.scalar("SELECT count(external_id) FROM members")
    users, kind = source.users.name if source.users else None, kind or listed_by
    is_hosted = bool(copier.external or in_members)
    fingerprint = work.digest(kind, options.renumber, options.kind)
    return Plan(source.follows.name, users, rows, kind, is_hosted, fingerprint, [])


class _Copier:
    """Reads the table of follows once, a batch at a time. Columns are known by their places."""

    def __init__(self, source: Source, options: Options, remarks: Spool) -> None:
        self.source, self.table, self.options = source, source.follows, options
        self.remarks, self.rows, self.missing_times = remarks, 0, 0
        self.first_keys: list[str] = []
        self.kind: KeyKind | None = options.keys or "id"
        self.tests = [columns.Test(self.table, condition) for condition in options.where]
        self.time = self._time_column()
        # An export has follower_external_id beside follower_id, and so on.
        names = [*map(words.folded, columns.heeded(self.table, options))]
        added = [names[end].removesuffix("id") + "externalid" for end in source.ends]
        self.external = [names.index(name) for name in added] if {*added} <= {*names} else []
        self.used = [*source.ends, *self.external, *([] if self.time is None else [self.time])]
        named = {*self.used, *(test.place for test in self.tests)}
        self.unread = [place for place in range(len(names)) if place not in named]
        ignored = columns.ignored(self.table, options)
        self.others = {place: Values() for place in self.unread if place not in ignored}

    def copy(self, spool: Spool, externals: Spool) -> None:
        wanted = [*self.used, *self.others]
        rows = self.table.read([*wanted, *(test.place for test in self.tests)], self._reject)
        times = Times(self.table, self.time, self.options, self.source.notes)
        self._note_the_reading()
        for batch in chunked(filter(self._meets_where, rows) if self.tests else rows, BATCH):
            ones, others = keys.of(_column(batch, 1)), keys.of(_column(batch, 2))
            if not keys.are_plain(ones + others):
                batch = [*filter(self._has_two_users, batch)]
                ones, others = keys.of(_column(batch, 1)), keys.of(_column(batch, 2))
            cells = {place: _column(batch, n) for n, place in enumerate(wanted[2:], 3)}
            written = [0] * len(batch) if self.time is None else cells[self.time]
            if batch and not self.first_keys:
                self._look_at_first(ones, others, written[0])
            for place, values in self.others.items():
                values.add(cells[place])
            for ids, place in zip((ones, others), self.external, strict=False):
                pairs = sorted(set(zip(ids, keys.texts(cells[place]), strict=True)))
                externals((key, as_it_was(external_id)) for key, external_id in pairs)
            spool(self._timed(times, _column(batch, 0), written, ones, others))
        if not self.first_keys and self._has_the_header_of_an_export():
            self._look_at_first(["0"], ["0"], clock.iso(0))
        self._ask_about_columns()

    def _timed(self, times: Times, lines: list[int], written: Row, *users: Row) -> Iterable[Row]:
        """The rows whose times can be read."""
        seconds: list[int | None] = [0] * len(lines)
        with self.source.questions.gathered(self.table):
            seconds = times.seconds(lines, written)
        self.rows += len(lines)
        if self.time is not None and (0 in seconds or 1 in seconds):
            self.missing_times += sum(cell in _NO_TIMES for cell in keys.texts(written))
        rows = zip(lines, seconds, *users, strict=True)
        if None not in seconds:
            return rows
        for line, second, cell in zip(lines, seconds, written, strict=True):
            if second is None:
                self._reject(line, f"{quoted(cell)} is not a time")
        return (row for row in rows if row[1] is not None)

    def _time_column(self) -> int | None:
        if column := self.options.time_column:
            return None if column == NONE else columns.named(self.table, column)
        names = columns.heeded(self.table, self.options)
        names = ["" if place in self.source.ends else name for place, name in enumerate(names)]
        for place, name in enumerate(names):
            rows = self.table.sample or ()
            cells = [row[place] for row in rows if row[place:] and row[place] not in ("", "0")]
            if name and sum(map(looks_like_time, cells)) * 2 > len(cells):
                return place
        return columns.find(names, (*words.TIME, f"{ROLES[self.options.kind][1]}at"))

    def _meets_where(self, row: Row) -> bool:
        for test, cell in zip(self.tests, row[-len(self.tests) :], strict=True):
            if not test.holds(cell):
                shown = quoted(value_of(cell)) if value_of(cell) else "empty"
                self._reject(row[0], f"its {self._name(test.place)} is {shown}", "not-a-follow")
                return False
        return True

    def _has_two_users(self, row: Row) -> bool:
        faults = map(keys.fault, ROLES[self.options.kind], keys.of(row[1:3]))
        if reason := next(filter(None, faults), None):
            self._reject(row[0], reason)
        return not reason

    def _look_at_first(self, ones: list[str], others: list[str], time: object) -> None:
        table, questions, self.first_keys = self.table, self.source.questions, ones + others
        held = dict(zip(self.source.ends, map(Values, (ones, others)), strict=True))
        # A host's people may follow its things, whose ids are of another kind.
        has_things = self.options.merge and self.options.keys == "external"
        if (doubt := ends.mismatch(table, held)) and not has_things:
            questions.add(table, doubt, ends.naming(BLANK, BLANK))
        elif not self.external:
            is_export = self._has_the_header_of_an_export() and str(time).endswith("Z")
            with questions.gathered(table):
                self.kind = keys.kind(table, self.first_keys, is_export, self.options)
        else:
            self.kind = "id"

    def _has_the_header_of_an_export(self) -> bool:
        header = [*(f"{role}_id" for role in ROLES[self.options.kind]), "created_at"]
        return self.table.columns == header or bool(self.external)

    def _ask_about_columns(self) -> None:
        table, kind = self.table, self.options.kind
        for place, values in self.others.items():
            name = columns.spelled(table, place)
            is_key = place == 0 and name.lower().endswith("id") and values.are_distinct
            if not (is_key or is_harmless_beside_follows(table, place, values)):
                doubt = (
                    f"{self.source.questions.holding(table, place, values)} Say which rows are "
                    f"{kind}. If it says nothing of that, use --ignore in place of its --where."
                )
                self.source.questions.add(table, doubt, ["--where", f"{name}={BLANK}"])
        if self.time is not None and self.missing_times and not self.options.time_column:
            name = columns.spelled(table, self.time)
            if self.missing_times < self.rows or not words.BOOKKEEPING.match(words.folded(name)):
                doubt = (
                    f"The column {name} of {table.name} has no time in {self.missing_times:,} of "
                    f"{self.rows:,} rows. If those are {kind} too, name it with --time-column. "
                    f"To leave them out, use --where {name}!="
                )
                self.source.questions.add(table, doubt, [f"--{BLANK}", name])

    def _note_the_reading(self) -> None:
        table, roles = self.table, ROLES[self.options.kind]
        one, other = map(self._name, self.source.ends)
        start = f"{table.name} has no header. It" if table.sample else table.name
        end = "with no times (see --time-column)"
        if self.time is not None:
            end = f"with the time in column {self._name(self.time)}"
        reading = f"{start} was read as {roles[0]} (column {one}), then {roles[1]} (column {other})"
        self.source.notes.insert(0, f"{reading}, {end}.")
        if self.unread:
            unread = ", ".join(map(self._name, self.unread))
            self.source.notes.append(f"Columns of {table.name} not read: {unread}.")

    def _reject(self, line: int, reason: str, kind: str = "unreadable") -> None:
        self.remarks([(self.table.name, line, kind, reason)])

    def _name(self, place: int) -> str:
        return listed(self.table.columns[place])


def _column(rows: Sequence[Row], place: int) -> list[Any]:
    # `zip` would make an iterator of each row, and keep the garbage collector busy.
    return [*map(itemgetter(place), rows)]
