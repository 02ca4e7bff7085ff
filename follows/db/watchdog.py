"""Frees the threads that wait for a database server which has stopped answering.

A time limit on statements would also end the slow ones, such as an import's. So when one has
waited a while, a new connection tells a busy server from a frozen one.
"""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from follows.db.hosts import Hosts
from follows.settings import Address

PATIENCE_SECONDS = 0.75


class Watchdog:
    def __init__(self, hosts: Hosts, on_silence: Callable[[], None]) -> None:
        # The pooled connections that have a statement under way, and since when.
        self.waiting: dict[Any, float] = {}
        self._hosts = hosts
        self._on_silence = on_silence
        self._next_look = 0.0

    def look(self) -> None:
        """To be called a few times a second, by a thread that runs no statements."""
        if time.monotonic() < self._next_look:
            return
        for address in set(self._overdue(PATIENCE_SECONDS).values()):
            if self._hosts.is_silent(address):
                self._give_up_on(address)
            else:
                self._next_look = time.monotonic() + PATIENCE_SECONDS

    def _give_up_on(self, address: Address | None) -> None:
        # A server that was only slow to greet has finished these meanwhile.
        if address not in self._overdue(PATIENCE_SECONDS).values():
            return
        self._hosts.try_last(address)
        if not self._hosts.several:
            self._on_silence()
        for pooled, its_address in self._overdue(0).items():
            if its_address == address:
                _cut(pooled)

    def _overdue(self, seconds: float) -> dict[Any, Address | None]:
        overdue = {}
        for pooled, since in self.waiting.copy().items():
            # Its own thread may give it back at any moment.
            with suppress(Exception):
                if since <= time.monotonic() - seconds:
                    overdue[pooled] = pooled.info["address"]
        return overdue


def _cut(pooled: Any) -> None:
    """The waiting thread wakes as if the server had hung up."""
    with suppress(Exception):
        connection = pooled.dbapi_connection
        descriptor = getattr(connection, "_sock", connection).fileno()
        with socket.socket(fileno=os.dup(descriptor)) as copy:
            copy.shutdown(socket.SHUT_RDWR)
