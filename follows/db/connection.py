"""Runs statements. Rows are plain tuples, and a driver's faults become `Unavailable`."""

import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from sqlalchemy import ClauseElement, Engine, event, exc

from follows.context import extensions
from follows.db import engines, faults, round_trips
from follows.db.compiler import Compiler
from follows.db.hosts import Hosts
from follows.db.watchdog import Watchdog
from follows.db.writer_queue import QueueStuck, WriterQueue, database_busy
from follows.errors import Unavailable
from follows.i18n import later
from follows.logs import Outage, root_cause

Row = tuple[Any, ...]
T = TypeVar("T")

RETRY_SECONDS = 5
# After a failure to connect, requests fail at once for this long instead of each waiting.
FAIL_FAST_SECONDS = 0.5
MOST_SPARE = 4
# The database counts as unwritable for this long after it has refused a write.
REFUSAL_SECONDS = 5
# The statements of a long transaction can be large, so the watchdog leaves them alone this long.
LONG_GRACE_SECONDS = 60


class Collision(Exception):
    """The transaction lost to another one, and can be run again."""


class Disconnected(Unavailable):
    """The connection had died, as pooled ones do when the server restarts."""


class Refused(Unavailable):
    """The database answers, but cannot do its work: its disk is full, for example."""


class ReadOnly(Refused):
    """The server takes no writes. Its address may lead to a new primary by now."""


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
    def __init__(self, database: "Database") -> None:
        self.database = database
        self.dialect = database.dialect
        self._grace_seconds = 0
        self._held_back: list[round_trips.Statement] = []
        self._check_out()

    def _check_out(self) -> None:
        self.pool = self.database.engine.pool
        self.pooled = self.database.check_out()
        self._cursor = self.pooled.cursor()

    @property
    def cursor(self) -> Any:
        """The driver's own, for what only it can do."""
        self._catch_up()
        return self._cursor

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

    def later(self, statement: ClauseElement, /, *rows: Mapping[str, Any]) -> None:
        """Inside a transaction, for a statement whose result is not needed. Once for each row.

        It travels with the next statement, or with the commit, and so does any error of its.
        """
        if len(rows) > round_trips.MOST_ROWS:
            self.run_many(statement, rows)
            return
        for row in rows:
            self._hold_back(*self.database.compiler.bind(statement, dict(row), many=True))

    def _hold_back(self, text: str, params: Mapping[str, Any] | None = None) -> None:
        if self.database.takes_several_statements:
            self._held_back.append((text, params))
        else:
            self.execute(text, params)

    def _catch_up(self) -> None:
        if self._held_back:
            self.execute(*self._held_back.pop())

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

    def execute(self, text: str, params: Mapping[str, Any] | None = None) -> Sequence[Row]:
        """Runs the driver's own SQL."""
        cursor, waiting = self._cursor, self.database.waiting
        waiting[self.pooled] = time.monotonic() + self._grace_seconds
        try:
            if self._held_back:
                statements, self._held_back = [*self._held_back, (text, params)], []
                round_trips.execute_together(self.dialect, cursor, statements)
            else:
                cursor.execute(text) if params is None else cursor.execute(text, params)
            # psycopg builds a description each time that it is asked for one.
            no_rows = self.dialect == "postgresql" and cursor.rownumber is None
            return [] if no_rows else cursor.fetchall()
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
            return Disconnected(*_UNAVAILABLE)
        if kind == "bug":
            return RuntimeError(f"The database refused a statement: {type(error).__name__}")
        database.outage.begin(error)
        return (ReadOnly if kind == "read-only" else Refused)(*_UNAVAILABLE)

    @contextmanager
    def transaction(self, begin: dict[str, list[str]], *, long: bool = False) -> Iterator[None]:
        """A `long` one has no time limits. On MySQL they stay off, so discard the connection."""
        with self._committing():
            try:
                self._execute_each(begin[self.pooled.info["kind"]])
            except Disconnected:
                # Servers close connections that are idle, and nothing has been done yet.
                self._check_out()
                self._execute_each(begin[self.pooled.info["kind"]])
            if long:
                self._execute_each(engines.NO_TIME_LIMITS[self.dialect])
                self._grace_seconds = LONG_GRACE_SECONDS
            yield

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A write that its caller runs again after a lost connection, so BEGIN can wait too."""
        with self._committing():
            [begin] = engines.BEGIN_WRITE[self.pooled.info["kind"]]
            self._hold_back(begin)
            yield
            # A connection that was dead all along must not fail first at the commit.
            if (begin, None) in self._held_back:
                self._catch_up()

    @contextmanager
    def _committing(self) -> Iterator[None]:
        try:
            yield
            try:
                self.execute("COMMIT")
            except Disconnected as error:
                # It may have been stored, so it must not be run again.
                raise Unavailable(*_UNAVAILABLE) from error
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
                self.pooled.rollback()
            except self.database.driver.Error:
                self.pooled.invalidate()
            finally:
                del self.database.waiting[self.pooled]


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.dialect = engine.dialect.name
        self.driver: Any = engine.dialect.loaded_dbapi
        self.compiler = Compiler(engine.dialect)
        self.outage = Outage("The database")
        path = engines.sqlite_path(engine.url)
        self.writer_turn = WriterQueue(path).turn if path else nullcontext
        # The size at which SQLite's log last could not be emptied.
        self.wal_stuck_at = 0
        # After each one, the database may be another copy than before.
        self.changes_of_server = 0
        self._server: Row | None = None
        self._unwritable_until = 0.0
        self._next_drop = 0.0
        self._down_until = 0.0
        self._trying_again = threading.Lock()

        self._hosts = hosts = Hosts(engine)
        event.listen(engine, "do_connect", hosts.connect)
        self.watchdog = Watchdog(hosts, lambda: self._went_down(TimeoutError("It does not answer")))
        self.waiting = self.watchdog.waiting

        # A trip through SQLAlchemy's pool costs as much as an indexed read.
        self._spare: list[Connection] = []
        event.listen(engine, "engine_disposed", lambda _: self._drop_spare_connections())

    @property
    def takes_several_statements(self) -> bool:
        """In one message. Sent so to Galera, a write that collided could be lost with no error."""
        return self.dialect != "sqlite" and not self._hosts.galera

    @property
    def writable(self) -> bool:
        """As far as this process has seen lately."""
        return time.monotonic() >= self._unwritable_until

    def note_refused_write(self, cause: BaseException) -> None:
        self._unwritable_until = time.monotonic() + REFUSAL_SECONDS
        self.outage.begin(cause)

    def check_server(self, reader: Reader) -> None:
        """Notices a restart or a fail-over, which need not break a connection, and leaves it."""
        if self.dialect == "sqlite":
            return
        read_only, *name = reader.rows(engines.WHICH_SERVER[self.dialect])[0]
        if read_only not in (False, "OFF"):
            # A new connection can cost tens of milliseconds, so not at each pass of the worker.
            if time.monotonic() > self._next_drop:
                self._next_drop = time.monotonic() + 1
                self.drop_idle_connections()
            self.note_refused_write(RuntimeError("The server is read-only"))
            raise ReadOnly(*_UNAVAILABLE)
        # Galera's nodes are all one copy.
        server = () if self._hosts.galera else tuple(name)
        if server != self._server:
            if self._server is not None:
                self.drop_idle_connections()
            self._server = server
            self.changes_of_server += 1

    def drop_idle_connections(self) -> None:
        """Those in use are dropped as they are closed."""
        pool = self.engine.pool
        self.engine.dispose()
        # One may have come back just before the pool was replaced.
        pool.dispose()

    def spare_connection(self) -> Connection | None:
        try:
            return None if self._down_until else self._spare.pop()
        except IndexError:
            return None

    def keep_spare(self, connection: Connection) -> None:
        if len(self._spare) < MOST_SPARE and connection.pool is self.engine.pool:
            self._spare.append(connection)
        else:
            connection.close()

    def _drop_spare_connections(self) -> None:
        with suppress(IndexError):
            while True:
                self._spare.pop().pooled.invalidate()

    def check_out(self) -> Any:
        if not self._down_until:
            return self._pooled_connection()
        # One thread finds out whether it is back, which can take seconds. The others stay free.
        if time.monotonic() < self._down_until or not self._trying_again.acquire(blocking=False):
            raise Unavailable(*_UNAVAILABLE)
        try:
            pooled = self._pooled_connection()
            self._down_until = 0.0
        finally:
            self._trying_again.release()
        if self.writable:
            self.outage.end()
        return pooled

    def _pooled_connection(self) -> Any:
        try:
            return self.engine.raw_connection()
        except (self.driver.Error, exc.DBAPIError, exc.TimeoutError) as error:
            self._went_down(error)
            raise Unavailable(*_UNAVAILABLE) from error

    def _went_down(self, cause: Exception) -> None:
        self._down_until = time.monotonic() + FAIL_FAST_SECONDS
        self.outage.begin(cause)


_UNAVAILABLE = (
    "database-unavailable",
    later("The database is unavailable. Try again in a moment."),
)


def current_database() -> Database:
    database: Database = extensions()["follows.database"]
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
                with connection.transaction(engines.BEGIN_SNAPSHOT, long=long):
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
                # The turn comes first, so that those who wait for it hold no connection.
                database.writer_turn(),
                closing(kind(database)) as connection,
                connection.attempt(),
            ):
                return work(connection)
        except (Collision, Disconnected) as error:
            if time.monotonic() > deadline:
                raise database_busy() from error
            time.sleep(random.uniform(0, longest_pause))
            longest_pause = min(longest_pause * 2, 0.05)
