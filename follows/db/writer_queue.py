"""SQLite's own busy wait polls, and can starve a writer for seconds. This makes writers queue."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from follows.db.engines import LOCK_WAIT_SECONDS
from follows.errors import Unavailable


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """The kernel frees it if the process dies."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class WriterQueue:
    def __init__(self, database: Path) -> None:
        self._threads = threading.Lock()
        self._entrance = database.with_name(database.name + "-queue")
        self._turn = database.with_name(database.name + "-turn")

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._threads.acquire(timeout=LOCK_WAIT_SECONDS):
            raise database_busy()
        try:
            with ExitStack() as held:
                # Whoever waits holds the entrance, so the last writer cannot slip in again first.
                with file_lock(self._entrance):
                    held.enter_context(file_lock(self._turn))
                yield
        finally:
            self._threads.release()


def database_busy() -> Unavailable:
    return Unavailable("database-busy", "The database is busy. Try again in a moment.")
