"""Frees the threads that wait for an answer which will never come.

A time limit on statements would also end the slow ones, such as an import's. So when one has
waited a while, the server is asked about it over a new connection. If that gets no answer
either, the server is frozen. If the server is not at work on it, the connection is dead.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from follows.common.logs import log
from follows.db import faults
from follows.db.servers import sockets
from follows.db.servers.connector import Connector, ServerSession
from follows.settings import ServerAddress

PATIENCE_SECONDS = 0.75
# Time enough for a statement to reach the server, and for its rows to be read.
TRANSIT_SECONDS = 2


class _Wait(NamedTuple):
    thread: int
    session: ServerSession
    since: float


class Watchdog:
    def __init__(
        self, connector: Connector | None, on_silence: Callable[[Exception], None]
    ) -> None:
        """SQLite has no connector, and nothing to watch."""
        # By thread, as a thread waits for one statement at a time.
        self.waits: dict[int, _Wait] = {}
        self._connector = connector
        self._on_silence = on_silence
        self._next_check = 0.0

    def begin_wait(self, session: ServerSession, grace_seconds: float = 0) -> None:
        thread = threading.get_ident()
        self.waits[thread] = _Wait(thread, session, time.monotonic() + grace_seconds)

    def end_wait(self) -> None:
        self.waits.pop(threading.get_ident(), None)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Calls `check_waits` during a command. In a server, the background worker does that."""

        def watch() -> None:
            while not done.wait(PATIENCE_SECONDS):
                self.check_waits()

        done = threading.Event()
        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def check_waits(self) -> None:
        """Call it a few times a second, from a thread that runs no statements."""
        if self._connector is None or time.monotonic() < self._next_check:
            return
        for node in {wait.session.node for wait in self._older_than(PATIENCE_SECONDS)}:
            self._ask(self._connector, node)

    def _ask(self, connector: Connector, node: ServerAddress | None) -> None:
        def waits_here(seconds: float) -> list[_Wait]:
            return [wait for wait in self._older_than(seconds) if wait.session.node == node]

        suspects = waits_here(TRANSIT_SECONDS)
        try:
            at_work = connector.sessions_at_work(node, TRANSIT_SECONDS)
        except Exception as error:
            if faults.is_timeout(error):
                # A server that was only slow to greet has finished these meanwhile.
                if waits_here(PATIENCE_SECONDS):
                    connector.try_last(node)
                    if not connector.has_several_nodes:
                        self._on_silence(TimeoutError("It does not answer"))
                    self._cut(waits_here(0))
                return
            # A refusal, for whatever reason, shows that the server is not frozen.
            at_work = None
        self._next_check = time.monotonic() + PATIENCE_SECONDS
        if at_work is None:
            return
        if self._cut([wait for wait in suspects if wait.session.name not in at_work]):
            log.warning("A connection to the database died without a word, and is replaced")

    def _older_than(self, seconds: float) -> list[_Wait]:
        cutoff = time.monotonic() - seconds
        return [wait for wait in self.waits.copy().values() if wait.since <= cutoff]

    def _cut(self, waits: list[_Wait]) -> bool:
        """Returns whether any of them was still going on."""
        waits = [wait for wait in waits if self.waits.get(wait.thread) is wait]
        for wait in waits:
            # Its own thread may close the connection at any moment.
            with suppress(Exception):
                sockets.cut(wait.session.connection.fileno())
        return bool(waits)
