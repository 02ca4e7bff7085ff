"""Locks between the processes of one machine, with a time limit."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from follows.db.dialects import LOCK_WAIT_SECONDS

_THREAD_STAYS_SECONDS = 0.2


class FileLock:
    """The kernel frees it if the process dies. For one thread of a process at a time.

    flock has no time limit, and its holder may be a process that was stopped. Polling would halve
    the rate of writes, so a thread of its own does the waiting, and can be left to it.
    """

    def __init__(self, *paths: Path) -> None:
        """The last is the lock. One before it is held only while waiting for the next."""
        self._paths = paths
        self._changed = threading.Condition()
        self._held: int | None = None
        self._ahead: list[int] = []
        self._wanted = False
        self._waiting = False
        self._thread_in: int | None = None

    @contextmanager
    def held(self, seconds: float) -> Iterator[None]:
        """Raises TimeoutError if it is not free within `seconds`."""
        try:
            with self._changed:
                self._wanted = True
                if not self._waiting:
                    self._ask()
                if not self._changed.wait_for(lambda: not self._waiting, seconds):
                    raise TimeoutError(f"another process holds {self._paths[-1]}")
            yield
        finally:
            with self._changed:
                self._wanted = False
                if not self._waiting:
                    self._let_go()

    def _ask(self) -> None:
        self._ahead = [os.open(path, os.O_CREAT | os.O_RDWR, 0o600) for path in self._paths]
        try:
            self._advance(fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if self._thread_in != os.getpid():
                threading.Thread(target=self._wait_when_asked, daemon=True).start()
                self._thread_in = os.getpid()
            self._waiting = True
            self._changed.notify()

    def _advance(self, operation: int) -> None:
        while self._ahead:
            fcntl.flock(self._ahead[0], operation)
            self._let_go()
            self._held = self._ahead.pop(0)

    def _wait_when_asked(self) -> None:
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._waiting, _THREAD_STAYS_SECONDS):
                    self._thread_in = None
                    return
            self._advance(fcntl.LOCK_EX)
            with self._changed:
                self._waiting = False
                if not self._wanted:
                    self._let_go()
                self._changed.notify()

    def _let_go(self) -> None:
        if self._held is not None:
            os.close(self._held)
            self._held = None


def file_lock(path: Path, seconds: float = LOCK_WAIT_SECONDS) -> AbstractContextManager[None]:
    return FileLock(path).held(seconds)
