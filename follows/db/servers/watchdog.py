"""Frees the threads that wait for an answer which will never come.

A time limit on statements would also end the slow ones, such as an import's. So when one has
waited a while, the server is asked about it over a new connection. If that gets no answer
either, the server is frozen. If the server is not at work on it, the connection is dead.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from follows.common.logs import log
from follows.db import faults
from follows.db.servers import sockets
from follows.db.servers.connector import Hosts, Session
from follows.settings import Address

PATIENCE_SECONDS = 0.75
# Time enough for a statement to reach the server, and for its rows to be read.
TRANSIT_SECONDS = 2


class _Wait(NamedTuple):
    pooled: Any
    since: float
    session: Session


class Watchdog:
    def __init__(self, hosts: Hosts, on_silence: Callable[[], None]) -> None:
        # The pooled connections that have a statement under way, and since when.
        self.waiting: dict[Any, float] = {}
        self._hosts = hosts
        self._on_silence = on_silence
        self._next_look = 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For a command. In a server, a thread of the worker's does the looking."""

        def watch() -> None:
            while not done.wait(PATIENCE_SECONDS):
                self.look()

        done = threading.Event()
        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def look(self) -> None:
        """To be called a few times a second, by a thread that runs no statements."""
        if not self._hosts.remote or time.monotonic() < self._next_look:
            return
        for address in self._overdue(PATIENCE_SECONDS):
            suspects = self._overdue(TRANSIT_SECONDS).get(address, [])
            try:
                at_work = self._hosts.sessions_at_work(address, TRANSIT_SECONDS)
            except Exception as error:
                if faults.is_timeout(error):
                    self._give_up_on(address)
                    continue
                # A refusal, for whatever reason, is an answer.
                at_work = None
            self._next_look = time.monotonic() + PATIENCE_SECONDS
            if at_work is not None and self._cut(w for w in suspects if w.session not in at_work):
                log.warning("A connection to the database died without a word, and is replaced")

    def _give_up_on(self, address: Address | None) -> None:
        # A server that was only slow to greet has finished these meanwhile.
        if address not in self._overdue(PATIENCE_SECONDS):
            return
        self._hosts.try_last(address)
        if not self._hosts.several:
            self._on_silence()
        self._cut(self._overdue(0).get(address, []))

    def _overdue(self, seconds: float) -> dict[Address | None, list[_Wait]]:
        overdue: dict[Address | None, list[_Wait]] = {}
        for pooled, since in self.waiting.copy().items():
            # Its own thread may give it back at any moment.
            with suppress(Exception):
                if since <= time.monotonic() - seconds:
                    address, session = pooled.info["address"], pooled.info["session"]
                    overdue.setdefault(address, []).append(_Wait(pooled, since, session))
        return overdue

    def _cut(self, waits: Iterable[_Wait]) -> bool:
        """Returns whether any was still waiting."""
        waits = [wait for wait in waits if self.waiting.get(wait.pooled) == wait.since]
        for wait in waits:
            with suppress(Exception):
                sockets.cut(wait.pooled.dbapi_connection.fileno())
        return bool(waits)
