"""Reads and transactions, on SQLAlchemy's connections.

Read with `sql`, or with `snapshot` when several reads must agree. Write with `write`. Rows are
plain tuples, and a fault of the database is raised as `Unavailable`.
"""

import os
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import Executable
from sqlalchemy.exc import DBAPIError

from follows.common.logs import root_cause
from follows.db import dialects, faults, own_schema
from follows.db.database import Database
from follows.db.faults import (
    UNAVAILABLE,
    CannotWork,
    Collision,
    Disconnected,
    ReadOnly,
    database_busy,
)
from follows.db.sqlite.writer_queue import QueueStuck
from follows.errors import Unavailable

Row = tuple[Any, ...]
T = TypeVar("T")

RETRY_SECONDS = 5
# The statements of a long transaction can be large, so the watchdog leaves them alone this long.
LONG_GRACE_SECONDS = 60


class Reader(ABC):
    """Each method takes the values of the statement's named parameters as keywords."""

    @abstractmethod
    def rows(self, statement: Executable, /, **params: Any) -> Sequence[Row]: ...

    def first(self, statement: Executable, /, **params: Any) -> Row | None:
        rows = self.rows(statement, **params)
        return rows[0] if rows else None

    def scalar(self, statement: Executable, /, **params: Any) -> Any:
        rows = self.rows(statement, **params)
        return rows[0][0] if rows else None

    def column(self, statement: Executable, /, **params: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **params)]

    def mapping(self, statement: Executable, /, **params: Any) -> dict[Any, Any]:
        """Returns a dict from the first column to the second."""
        return dict(self.rows(statement, **params))


class Connection(Reader):
    """Outside a `transaction` block, each statement commits by itself."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.dialect = database.dialect
        self._grace_seconds = 0
        self._in_transaction = False
        self._process = os.getpid()
        self._borrow()

    def _borrow(self) -> None:
        self._engine_pool = self.database.engine.pool
        self._connection = self.database.pool.connect()
        self._session = self._connection.info.get("session")

    @property
    def _is_inherited(self) -> bool:
        """The process has forked meanwhile, and this is the child, which must leave it alone."""
        return self._process != os.getpid()

    def close(self) -> None:
        if self._is_inherited:
            return
        self._connection.close()
        # The pool may have been replaced meanwhile, and nobody else would close the old one.
        if self._engine_pool is not self.database.engine.pool:
            self._engine_pool.dispose()

    def discard(self) -> None:
        """Keeps the connection from going back into the pool with its settings or locks."""
        if not (self._connection.closed or self._is_inherited):
            self._connection.invalidate()

    def rows(self, statement: Executable, /, **params: Any) -> Sequence[Row]:
        return self._call(lambda: _rows_of(self._connection.execute(statement, params)))

    def run(self, statement: Executable, /, **params: Any) -> int:
        """Returns the number of rows that an UPDATE or a DELETE matched."""
        return self._call(lambda: self._connection.execute(statement, params).rowcount)

    def insert(self, statement: Executable, /, **params: Any) -> int:
        """Returns the new row's id."""
        result: Any = self._call(lambda: self._connection.execute(statement, params))
        return int(result.inserted_primary_key[0])

    def run_many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._call(lambda: self._connection.execute(statement, list(rows)))

    def execute(self, text: str, params: Mapping[str, Any] | None = None) -> Sequence[Row]:
        """Runs SQL that is written for one kind of database, in its driver's parameter style."""
        if self.database.schema and not self._in_transaction:
            with self.transaction():
                return self.execute(text, params)
        run, options = self._connection.exec_driver_sql, {"no_parameters": not params}
        return self._call(lambda: _rows_of(run(text, params, options)))

    @contextmanager
    def driver_cursor(self) -> Iterator[Any]:
        """For bulk loading that only a driver offers, such as PostgreSQL's COPY."""
        try:
            with closing(self._connection.connection.cursor()) as cursor:
                yield cursor
        except self.database.driver.Error as error:
            if self.database.engine.dialect.is_disconnect(error, None, None):
                self.discard()
            raise self._translated(error) from error

    @contextmanager
    def transaction(self, *, read_only: bool = False, long: bool = False) -> Iterator[None]:
        """A `long` one has no time limits. On MySQL they stay off, so discard the connection."""
        self._in_transaction = True
        try:
            try:
                self._begin(read_only)
            except Disconnected:
                # Servers close connections that are idle, and nothing has been done yet.
                self.close()
                self._borrow()
                self._begin(read_only)
            if long:
                for statement in dialects.NO_TIME_LIMITS[self.dialect]:
                    self.execute(statement)
                self._grace_seconds = LONG_GRACE_SECONDS
            yield
            self._commit()
        except BaseException:
            self._roll_back()
            raise
        finally:
            self._in_transaction = False

    def _begin(self, read_only: bool) -> None:
        """The drivers are in autocommit mode, so that a lone read is one round trip."""
        begin = dialects.BEGIN_SNAPSHOT if read_only else dialects.BEGIN_WRITE
        for statement in begin[self._session.kind if self._session else self.dialect]:
            schema = self.database.schema
            self.execute(f"{statement}; {own_schema.search_path(schema)}" if schema else statement)

    def _commit(self) -> None:
        try:
            self._call(self._connection.commit)
        except Disconnected as error:
            # It may have been stored, so it must not be run again.
            raise Unavailable(*UNAVAILABLE) from error

    def _roll_back(self) -> None:
        if self._connection.closed or self._connection.invalidated:
            return
        try:
            self._call(self._connection.rollback)
            # After a failed commit, SQLAlchemy does not pass the rollback on to the driver.
            self._call(self._connection.connection.rollback)
        except Exception:
            self.discard()

    def _call(self, send: Callable[[], T]) -> T:
        """Talks to the database under the watchdog's eye, and translates its errors."""
        if self._is_inherited:
            raise Unavailable(*UNAVAILABLE)
        if self._session:
            self.database.watchdog.begin_wait(self._session, self._grace_seconds)
        try:
            return send()
        except DBAPIError as error:
            raise self._translated(error.orig or error) from error.orig
        finally:
            if self._session:
                self.database.watchdog.end_wait()

    def _translated(self, error: BaseException) -> Exception:
        kind = faults.kind_of(error, self.database.driver.OperationalError)
        # SQLAlchemy invalidates a connection whose error shows that it is dead.
        lost = self._connection.invalidated or kind == "leaving"
        if lost or kind == "read-only":
            # The others in the pool lead to the same server.
            self.discard()
            self.database.pool.drop_idle_connections()
        if lost:
            return Disconnected(*UNAVAILABLE)
        if kind == "conflict":
            return Collision()
        if kind == "encoding":
            return faults.unstorable_text()
        if kind == "bug":
            return RuntimeError(f"The database refused a statement: {type(error).__name__}")
        self.database.outage.begin(error)
        return (ReadOnly if kind == "read-only" else CannotWork)(*UNAVAILABLE)


def _rows_of(result: Any) -> list[Row]:
    return list(map(tuple, result.all())) if result.returns_rows else []


def current_database() -> Database:
    database: Database = current_app.extensions["follows.database"]
    return database


class _LoneReads(Reader):
    """Borrows a connection for each statement, and tries again if that one had died."""

    def rows(self, statement: Executable, /, **params: Any) -> Sequence[Row]:
        try:
            return self._once(statement, params)
        except (Disconnected, Collision):
            try:
                return self._once(statement, params)
            except Collision:
                raise database_busy() from None

    def _once(self, statement: Executable, params: dict[str, Any]) -> Sequence[Row]:
        with closing(Connection(current_database())) as connection:
            return connection.rows(statement, **params)


sql: Reader = _LoneReads()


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
    """Runs `work` in one transaction, and again from the start if that collides with another."""
    return write_as(Connection, work)


def write_one(statement: Executable, /, **params: Any) -> int:
    """Runs one statement as a write of its own, and returns the number of rows that it matched."""
    return write(lambda connection: connection.run(statement, **params))


def write_as(kind: type[C], work: Callable[[C], T]) -> T:
    """Like `write`, but hands `work` a subclass of `Connection`."""
    database = current_database()
    try:
        try:
            result = _write_until_settled(database, kind, work)
        except ReadOnly:
            # A new connection may lead to a new primary.
            result = _write_until_settled(database, kind, work)
    except (CannotWork, QueueStuck) as error:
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
                # The turn comes first, so that those who wait for it hold no connection.
                database.writer_turn(),
                closing(kind(database)) as connection,
                connection.transaction(),
            ):
                return work(connection)
        except (Collision, Disconnected) as error:
            if time.monotonic() > deadline:
                raise database_busy() from error
            time.sleep(random.uniform(0, longest_pause))
            longest_pause = min(longest_pause * 2, 0.05)
