"""What a process knows of its database: its idle connections, and whether it is up and writable."""

import threading
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Engine, event, exc

from follows.common.logs import Outage
from follows.db import dialects, engines
from follows.db.compiler import Compiler
from follows.db.faults import UNAVAILABLE, ReadOnly
from follows.db.servers.connector import Hosts
from follows.db.servers.watchdog import Watchdog
from follows.db.sqlite.writer_queue import WriterQueue
from follows.errors import Unavailable

if TYPE_CHECKING:
    from follows.db.connection import Connection, Reader, Row

# After a failure to connect, requests fail at once for this long instead of each waiting.
FAIL_FAST_SECONDS = 0.5
MOST_SPARE = 4
# The database counts as unwritable for this long after it has refused a write.
REFUSAL_SECONDS = 5


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.dialect = engine.dialect.name
        self.driver: Any = engine.dialect.loaded_dbapi
        self.compiler = Compiler(engine.dialect)
        self.outage = Outage("The database")
        path = engines.sqlite_path(engine.url)
        self.writer_turn = WriterQueue(path).turn if path else nullcontext
        # SQLite keeps its log beside the file that a link leads to.
        self.wal_path = path and Path(f"{path.resolve()}-wal")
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
        # By thread: the record of a connection on which SQLAlchemy runs its own first statements.
        self._being_set_up: dict[int, Any] = {}
        event.listen(engine, "do_connect", self._connect)
        event.listen(engine, "connect", self._end_set_up)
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

    def check_server(self, reader: "Reader") -> None:
        """Notices a restart or a fail-over, which need not break a connection, and leaves it."""
        if self.dialect == "sqlite":
            return
        read_only, *name = reader.rows(dialects.WHICH_SERVER[self.dialect])[0]
        if read_only not in (False, "OFF"):
            # A new connection can cost tens of milliseconds, so not at each pass of the worker.
            if time.monotonic() > self._next_drop:
                self._next_drop = time.monotonic() + 1
                self.drop_idle_connections()
            self.note_refused_write(RuntimeError("The server is read-only"))
            raise ReadOnly(*UNAVAILABLE)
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

    def spare_connection(self) -> "Connection | None":
        try:
            return None if self._down_until else self._spare.pop()
        except IndexError:
            return None

    def keep_spare(self, connection: "Connection") -> None:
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
            raise Unavailable(*UNAVAILABLE)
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
            raise Unavailable(*UNAVAILABLE) from error
        finally:
            self._end_set_up()

    def _connect(self, dialect: object, record: Any, arguments: Any, options: Any) -> Any:
        connection = self._hosts.connect(dialect, record, arguments, options)
        self._being_set_up[threading.get_ident()] = record
        self.waiting[record] = time.monotonic()
        return connection

    def _end_set_up(self, *_: object) -> None:
        self.waiting.pop(self._being_set_up.pop(threading.get_ident(), None), None)

    def _went_down(self, cause: Exception) -> None:
        self._down_until = time.monotonic() + FAIL_FAST_SECONDS
        self.outage.begin(cause)
