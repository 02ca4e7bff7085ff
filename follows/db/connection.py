"""Runs statements. Rows are plain tuples, and a driver's faults become `Unavailable`."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import ClauseElement

from follows.common.logs import root_cause
from follows.db import dialects, faults, round_trips
from follows.db.database import Database
from follows.db.faults import UNAVAILABLE, Collision, Disconnected, ReadOnly, Refused, database_busy
from follows.db.round_trips import Statement
from follows.db.sqlite.writer_queue import QueueStuck, synced_at_the_end
from follows.errors import Unavailable

Row = round_trips.Row
T = TypeVar("T")

RETRY_SECONDS = 5
# The statements of a long transaction can be large, so the watchdog leaves them alone this long.
LONG_GRACE_SECONDS = 60


class Reader(ABC):
    @abstractmethod
    def rows(self, statement: ClauseElement, /, **params: Any) -> Sequence[Row]: ...

    def first(self, statement: ClauseElement, /, **params: Any) -> Row | None:
        rows = self.rows(statement, **params)
        return rows[0] if rows else None

    def scalar(self, statement: ClauseElement, /, **params: Any) -> Any:
        rows = self.rows(statement, **params)
        return rows[0][0] if rows else None

    def column(self, statement: ClauseElement, /, **params: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **params)]

    def mapping(self, statement: ClauseElement, /, **params: Any) -> dict[Any, Any]:
        """The second column by the first."""
        return dict(self.rows(statement, **params))


class Connection(Reader):
    # On SQLite, whether the next writer may go on, and readers may see the write, while this one
    # waits for the disk. Not so for the numbering of events, whose readers keep their place.
    syncs_after_its_turn = False

    def __init__(self, database: Database) -> None:
        self.database = database
        self.dialect = database.dialect
        self._grace_seconds = 0
        self._held_back: list[Statement] = []
        self._check_out()

    def _check_out(self) -> None:
        self.pool = self.database.engine.pool
        self.pooled = self.database.check_out()
        self._cursor = self.pooled.cursor()

    @contextmanager
    def driver_cursor(self) -> Iterator[Any]:
        self._catch_up()
        try:
            yield self._cursor
        except self.database.driver.Error as error:
            raise self.translate(error) from error

    def close(self) -> None:
        self.pooled.close()
        if self.pool is not self.database.engine.pool:
            self.pool.dispose()

    def discard(self) -> None:
        """For one whose settings or locks must not go back into the pool."""
        if self.pooled.is_valid:
            self.pooled.invalidate()

    def rows(self, statement: ClauseElement, /, **params: Any) -> Sequence[Row]:
        return self.execute(*self.database.compiler.bind(statement, params))

    def run(self, statement: ClauseElement, /, **params: Any) -> int:
        """Returns the number of rows matched."""
        self.rows(statement, **params)
        return int(self._cursor.rowcount)

    def insert(self, statement: ClauseElement, /, **params: Any) -> int:
        """Returns the new row's id."""
        returned = self.rows(statement, **params)
        return int(returned[0][0] if returned else self._cursor.lastrowid)

    def _hold_back(self, text: str, params: Mapping[str, Any] | None = None) -> Statement:
        statement = Statement(text, params, recurs=params is not None)
        if self.database.takes_several_statements:
            self._held_back.append(statement)
        else:
            statement.rows = self.execute(text, params)
        return statement

    def _catch_up(self) -> None:
        if self._held_back:
            last = self._held_back.pop()
            last.rows = self.execute(last.text, last.params, last.recurs)

    def run_many(self, statement: ClauseElement, rows: Sequence[Mapping[str, Any]]) -> None:
        if not rows:
            return
        self._catch_up()
        text, constants, _ = self.database.compiler.compile(statement, rows[0], many=True)
        waiting = self.database.waiting
        waiting[self.pooled] = time.monotonic() + self._grace_seconds
        try:
            self._cursor.executemany(
                text, [{**constants, **row} for row in rows] if constants else rows
            )
        except self.database.driver.Error as error:
            raise self.translate(error) from error
        finally:
            del waiting[self.pooled]

    def execute(
        self, text: str, params: Mapping[str, Any] | None = None, recurs: bool = False
    ) -> Sequence[Row]:
        """Runs the driver's own SQL."""
        cursor, waiting = self._cursor, self.database.waiting
        waiting[self.pooled] = time.monotonic() + self._grace_seconds
        try:
            if self._held_back:
                together, self._held_back = [*self._held_back, Statement(text, params, recurs)], []
                round_trips.execute_together(cursor, self.pooled.info, together)
                return together[-1].rows or []
            cursor.execute(text) if params is None else cursor.execute(text, params)
            return round_trips.rows_of(cursor, self.dialect)
        except self.database.driver.Error as error:
            raise self.translate(error) from error
        finally:
            del waiting[self.pooled]

    def translate(self, error: Exception) -> Exception:
        database = self.database
        kind = faults.kind_of(error, database.driver.OperationalError)
        if kind == "conflict":
            return Collision()
        dialect: Any = database.engine.dialect
        lost = kind == "leaving" or dialect.is_disconnect(error, self.pooled, self._cursor)
        if lost or kind == "read-only":
            # The others in the pool lead to the same server.
            self.discard()
            database.drop_idle_connections()
        if lost:
            return Disconnected(*UNAVAILABLE)
        if kind == "bug":
            return RuntimeError(f"The database refused a statement: {type(error).__name__}")
        database.outage.begin(error)
        return (ReadOnly if kind == "read-only" else Refused)(*UNAVAILABLE)

    @contextmanager
    def transaction(self, *, read_only: bool = False, long: bool = False) -> Iterator[None]:
        """A `long` one has no time limits. On MySQL they stay off, so discard the connection."""
        begin = dialects.BEGIN_SNAPSHOT if read_only else dialects.BEGIN_WRITE
        with self._committing():
            try:
                self._execute_each(begin[self.pooled.info["kind"]])
            except Disconnected:
                # Servers close connections that are idle, and nothing has been done yet.
                self._check_out()
                self._execute_each(begin[self.pooled.info["kind"]])
            if long:
                self._execute_each(dialects.NO_TIME_LIMITS[self.dialect])
                self._grace_seconds = LONG_GRACE_SECONDS
            yield

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A write that its caller runs again after a lost connection, so BEGIN can wait too."""
        with self._committing():
            begin = dialects.BEGIN_UNSYNCED if self.syncs_after_its_turn else dialects.BEGIN_WRITE
            for statement in begin[self.pooled.info["kind"]]:
                beginning = self._hold_back(statement)
            yield
            # A connection that was dead all along must not fail first at the commit.
            if beginning.rows is None:
                self._catch_up()

    @contextmanager
    def _committing(self) -> Iterator[None]:
        try:
            yield
            try:
                self.execute("COMMIT")
            except Disconnected as error:
                # It may have been stored, so it must not be run again.
                raise Unavailable(*UNAVAILABLE) from error
        except BaseException:
            self._roll_back()
            raise

    def _execute_each(self, statements: list[str]) -> None:
        for statement in statements:
            self._hold_back(statement)
        self._catch_up()

    def _roll_back(self) -> None:
        self._held_back = []
        if self.pooled.is_valid:
            self.database.waiting[self.pooled] = time.monotonic()
            try:
                round_trips.roll_back(self.pooled, self.dialect)
            except self.database.driver.Error:
                self.pooled.invalidate()
            finally:
                del self.database.waiting[self.pooled]


def current_database() -> Database:
    database: Database = current_app.extensions["follows.database"]
    return database


class _EachOnItsOwn(Reader):
    def rows(self, statement: ClauseElement, /, **params: Any) -> Sequence[Row]:
        database = current_database()
        text, values = database.compiler.bind(statement, params)
        try:
            return self._once(database, text, values)
        except (Disconnected, Collision):
            try:
                return self._once(database, text, values)
            except Collision:
                raise database_busy() from None

    def _once(self, database: Database, text: str, values: dict[str, Any]) -> Sequence[Row]:
        connection = database.spare_connection() or Connection(database)
        try:
            rows = connection.execute(text, values)
        except BaseException:
            connection.close()
            raise
        database.keep_spare(connection)
        return rows


# For reads outside a transaction.
sql: Reader = _EachOnItsOwn()


@contextmanager
def snapshot(*, long: bool = False) -> Iterator[Connection]:
    """Several reads that see one moment. Say `long` if seconds can pass between them."""
    try:
        with closing(Connection(current_database())) as connection:
            try:
                with connection.transaction(read_only=True, long=long):
                    yield connection
            finally:
                if long:
                    connection.discard()
    except Collision:
        raise database_busy() from None


C = TypeVar("C", bound=Connection)


def write(work: Callable[[Connection], T]) -> T:
    return write_as(Connection, work)


def write_as(kind: type[C], work: Callable[[C], T]) -> T:
    """Runs `work` in one transaction, and again from the start if that collides with another."""
    database = current_database()
    try:
        try:
            result = _write_until_settled(database, kind, work)
        except ReadOnly:
            result = _write_until_settled(database, kind, work)
    except (Refused, QueueStuck) as error:
        database.note_refused_write(root_cause(error))
        raise
    if database.outage.ongoing and database.writable:
        database.outage.end()
    return result


def _write_until_settled(database: Database, kind: type[C], work: Callable[[C], T]) -> T:
    deadline = time.monotonic() + RETRY_SECONDS
    longest_pause = 0.002
    while True:
        try:
            with (
                ExitStack() as after_the_turn,
                # The turn comes first, so that those who wait for it hold no connection.
                database.writer_turn(),
                closing(kind(database)) as connection,
                connection.attempt(),
            ):
                if connection.syncs_after_its_turn and database.wal_path:
                    after_the_turn.enter_context(synced_at_the_end(database.wal_path))
                return work(connection)
        except (Collision, Disconnected) as error:
            if time.monotonic() > deadline:
                raise database_busy() from error
            time.sleep(random.uniform(0, longest_pause))
            longest_pause = min(longest_pause * 2, 0.05)
