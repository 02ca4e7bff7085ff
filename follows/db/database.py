"""One site's database: how it is reached, and what this process knows of its health."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sqlalchemy import Engine, event

from follows.common.forks import per_process
from follows.common.logs import Outage
from follows.db import dialects, engines
from follows.db.faults import UNAVAILABLE, ReadOnly
from follows.db.pool import Pool
from follows.db.servers.connector import Connector
from follows.db.servers.watchdog import Watchdog
from follows.db.sqlite.writer_queue import WriterQueue

# The database counts as unwritable for this long after it has refused a write.
REFUSAL_SECONDS = 5


class Database:
    def __init__(self, engine: Engine, schema: str = "") -> None:
        # FOLLOWS_DATABASE_SCHEMA. `own_schema` says how statements keep to it.
        self.schema = schema
        self.dialect = engine.dialect.name
        self.driver: Any = engine.dialect.loaded_dbapi
        self.outage = Outage("The database")
        self.sqlite_path = engines.sqlite_path(engine.url)
        # The size at which SQLite's write-ahead log last could not be emptied.
        self.wal_stuck_at = 0
        # After each one, the database may be another copy than before.
        self.changes_of_server = 0
        self._server: Sequence[Any] | None = None
        self._unwritable_until = 0.0
        self._next_drop = 0.0

        self._connector = None if self.sqlite_path else Connector(engine)
        self.pool = Pool(engine, self._open, self.outage.begin, self._note_reachable)
        # The wait that `_open` begins ends when SQLAlchemy's set-up has succeeded or failed.
        for ending in ("connect", "handle_error"):
            event.listen(engine, ending, lambda *_: self.watchdog.end_wait())

    @property
    def engine(self) -> Engine:
        return self.pool.engine

    @property
    def is_galera(self) -> bool:
        """This is known once a connection has been opened."""
        return bool(self._connector and self._connector.galera)

    @property
    def writable(self) -> bool:
        """As far as this process has seen lately."""
        return time.monotonic() >= self._unwritable_until

    @per_process
    def watchdog(self) -> Watchdog:
        return Watchdog(self._connector, self.pool.note_down)

    @per_process
    def _writers(self) -> WriterQueue | None:
        return WriterQueue(self.sqlite_path) if self.sqlite_path else None

    def writer_turn(self) -> AbstractContextManager[None]:
        """SQLite takes one writer at a time. On a server, this does nothing."""
        return self._writers.turn() if self._writers else nullcontext()

    def note_refused_write(self, cause: BaseException) -> None:
        self._unwritable_until = time.monotonic() + REFUSAL_SECONDS
        self.outage.begin(cause)

    def check_server(self, reader: Any) -> None:
        """Notices a restart or a fail-over, which need not break any connection.

        `reader` is `sql` or a snapshot. Connections that may lead to the old server are dropped.
        """
        if self.dialect == "sqlite":
            return
        read_only, *identity = reader.first(dialects.WHICH_SERVER[self.dialect])
        if read_only not in (False, "OFF"):
            # A new connection can cost tens of milliseconds, so not at each pass of the worker.
            if time.monotonic() > self._next_drop:
                self._next_drop = time.monotonic() + 1
                self.pool.drop_idle_connections()
            self.note_refused_write(RuntimeError("The server is read-only"))
            raise ReadOnly(*UNAVAILABLE)
        # Galera's nodes are all one copy.
        server = [] if self.is_galera else identity
        if server != self._server:
            if self._server is not None:
                self.pool.drop_idle_connections()
            self._server = server
            self.changes_of_server += 1

    def _open(self, info: dict[str, Any], arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        """Opens a connection of the driver's, and notes in `info` what `Connection` needs."""
        if self._connector:
            session = info["session"] = self._connector.connect(options)
            # SQLAlchemy runs statements of its own on it, until its "connect" event.
            self.watchdog.begin_wait(session)
            return session.connection
        connection = self.driver.connect(*arguments, **options)
        try:
            for statement in dialects.ON_CONNECT["sqlite"]:
                connection.execute(statement)
        except BaseException:
            connection.close()
            raise
        return connection

    def _note_reachable(self) -> None:
        if self.writable:
            self.outage.end()
