"""What Follows adds to SQLAlchemy's pool: it outlasts refused connections, outages and forks."""

import os
import random
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any
from weakref import WeakSet

from sqlalchemy import Connection, Engine, event, exc

from follows.common.forks import per_process
from follows.common.logs import Outage
from follows.db.dialects import LOCK_WAIT_SECONDS
from follows.db.faults import UNAVAILABLE, database_busy
from follows.errors import SetupError, Unavailable

# After a new connection has failed, no other is tried for this long.
PAUSE_SECONDS = 0.5


class _Paused(Exception):
    """A new connection has just failed, so another was not tried."""


class Pool:
    def __init__(
        self,
        engine: Engine,
        open_connection: Callable[[dict[str, Any], Sequence[Any], dict[str, Any]], Any],
        on_down: Callable[[BaseException], None],
        on_back: Callable[[], None],
    ) -> None:
        """`open_connection` gets a connection's `info`, and the arguments for the driver."""
        self._engine, self._open_connection = engine, open_connection
        self._on_down, self._on_back = on_down, on_back
        self.is_sqlite = engine.dialect.name == "sqlite"
        # SQLAlchemy's records of the connections that are open, whether in use or idle.
        self.open: WeakSet[object] = WeakSet()
        self._refusals = Outage("A further connection to the database")
        self._paused_until = self._down_until = 0.0
        event.listen(engine, "do_connect", self._on_connect)
        event.listen(engine, "connect", lambda _, record: self.open.add(record))
        event.listen(engine, "close", lambda _, record: self.open.discard(record))
        self._made_in = os.getpid()
        _forks.pools.add(self)

    @per_process
    def engine(self) -> Engine:
        """In a forked process, it first lets go of any connections of the parent's."""
        if self._made_in != os.getpid():
            # Closing a socket would end the parent's session. But while an inherited SQLite
            # connection is open, new ones rely on its file locks, which a child does not get.
            self._engine.dispose(close=self.is_sqlite)
            if self.is_sqlite and self.open:
                raise SetupError(
                    "This process was forked while its parent was using the SQLite database, "
                    "so it cannot use that database safely. Start it again."
                )
            self.open.clear()
        return self._engine

    @per_process
    def _trying_again(self) -> Any:
        return threading.Lock()

    def connect(self) -> Connection:
        if not self._down_until:
            return self._wait_for_connection()
        # One thread finds out whether it is back, which can take seconds. The others stay free.
        if time.monotonic() < self._down_until or not self._trying_again.acquire(blocking=False):
            raise Unavailable(*UNAVAILABLE)
        try:
            connection = self._wait_for_connection()
            self._down_until = 0.0
        finally:
            self._trying_again.release()
        self._on_back()
        return connection

    def note_down(self, cause: BaseException) -> None:
        self._down_until = time.monotonic() + PAUSE_SECONDS
        self._on_down(cause)

    def drop_idle_connections(self) -> None:
        """Those in use are dropped as they are closed."""
        pool = self.engine.pool
        self.engine.dispose()
        # One may have come back just before the pool was replaced.
        pool.dispose()

    def _wait_for_connection(self) -> Connection:
        """A server that refuses a new connection may only be full, so it waits for an open one."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return self.engine.connect()
            except exc.TimeoutError as error:
                raise database_busy() from error
            except _Paused:
                pass
            except exc.DBAPIError as error:
                cause = error.orig or error
                if self._down_until or not self.open:
                    self.note_down(cause)
                    raise Unavailable(*UNAVAILABLE) from cause
                self._paused_until = time.monotonic() + PAUSE_SECONDS
                self._refusals.begin(cause)
            if self._down_until:
                raise Unavailable(*UNAVAILABLE)
            if time.monotonic() > deadline:
                raise database_busy()
            time.sleep(random.uniform(0, 0.01))

    def _on_connect(self, _dialect: object, record: Any, arguments: Any, options: Any) -> Any:
        if self.open and time.monotonic() < self._paused_until:
            raise _Paused
        with _forks.under_way if self.is_sqlite else nullcontext():
            connection = self._open_connection(record.info, arguments, options)
            if self.is_sqlite:
                self.open.add(record)
        self._refusals.end()
        return connection


class _Forks:
    """Closes connections before a fork, so that the child inherits none that it could use."""

    def __init__(self) -> None:
        self.pools: WeakSet[Pool] = WeakSet()

    @per_process
    def under_way(self) -> Any:
        """The lock that is held during a fork. No SQLite connection is opened meanwhile."""
        return threading.RLock()

    def begin(self) -> None:
        """SQLite forbids carrying an open connection across a fork, even one that stays unused."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        self.under_way.acquire()
        while not self._close_all(seconds=0.2) and time.monotonic() < deadline:
            # A thread may need a second connection before it can give back its first.
            self.under_way.release()
            time.sleep(0.01)
            self.under_way.acquire()

    def _close_all(self, seconds: float) -> bool:
        """Returns whether those to SQLite that were in use have been closed in that time."""
        pools, deadline = list(self.pools), time.monotonic() + seconds
        for pool in pools:
            pool.drop_idle_connections()
        while any(pool.is_sqlite and pool.open for pool in pools):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.001)
        return True


_forks = _Forks()
os.register_at_fork(before=_forks.begin, after_in_parent=lambda: _forks.under_way.release())
