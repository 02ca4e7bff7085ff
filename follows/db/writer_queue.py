"""SQLite's own busy wait can starve a writer for seconds. This makes writers queue."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from follows.db.engines import LOCK_WAIT_SECONDS
from follows.errors import Unavailable

# While the queue stands still, writers must not take up all the threads that readers need.
_WAIT_WHEN_STUCK_SECONDS = 0.1


@contextmanager
def file_lock(path: Path, seconds: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Raises TimeoutError after `seconds`. The kernel frees the lock if the process dies."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        started = time.monotonic()
        # A blocking flock has no time limit, and its holder may be a process that was stopped.
        while not _try_lock(descriptor):
            waited = time.monotonic() - started
            if waited > seconds:
                raise TimeoutError(f"another process holds {path}")
            time.sleep(min(0.0001 + waited / 20, 0.005))
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class QueueStuck(Unavailable):
    """The turn did not come in time."""


class WriterQueue:
    def __init__(self, database: Path) -> None:
        self._threads = threading.Lock()
        self._entrance = database.with_name(database.name + "-queue")
        self._turn = database.with_name(database.name + "-turn")
        self._stuck = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        with ExitStack() as held:
            try:
                self._wait_in_line(held)
            except TimeoutError as error:
                self._stuck = True
                raise QueueStuck(*_BUSY) from error
            self._stuck = False
            yield

    def _wait_in_line(self, held: ExitStack) -> None:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        patience = _WAIT_WHEN_STUCK_SECONDS if self._stuck else LOCK_WAIT_SECONDS
        if not self._threads.acquire(timeout=patience):
            raise TimeoutError("the writers before this one have not finished")
        held.callback(self._threads.release)
        # Whoever waits holds the entrance, so the last writer cannot slip in again first.
        with file_lock(self._entrance, deadline - time.monotonic()):
            held.enter_context(file_lock(self._turn, deadline - time.monotonic()))


_BUSY = ("database-busy", "The database is busy. Try again in a moment.")


def database_busy() -> Unavailable:
    return Unavailable(*_BUSY)
