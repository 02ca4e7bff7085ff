"""SQLite's own busy wait can starve a writer for seconds. This makes writers queue."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from follows.db.dialects import LOCK_WAIT_SECONDS
from follows.db.faults import BUSY, UNAVAILABLE, Refused
from follows.db.sqlite.file_locks import FileLock
from follows.errors import Unavailable

# While the queue stands still, writers must not take up all the threads that readers need.
_STUCK_WAIT_SECONDS = 0.1
# macOS has only the slower one.
_sync = getattr(os, "fdatasync", os.fsync)


class QueueStuck(Unavailable):
    """The turn did not come in time."""


class WriterQueue:
    def __init__(self, database: Path) -> None:
        # Whoever waits holds the entrance, so the last writer cannot slip in again first.
        self._processes = FileLock(Path(f"{database}-queue"), Path(f"{database}-turn"))
        # The first has the turn, and the others wait for their locks to be released.
        self._line: deque[threading.Lock] = deque()
        self._moving = threading.Lock()
        self._stuck = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with ExitStack() as held:
            try:
                self._wait_for_threads(held)
                held.enter_context(self._processes.held(deadline - time.monotonic()))
            except TimeoutError as error:
                self._stuck = True
                raise QueueStuck(*BUSY) from error
            self._stuck = False
            yield

    def _wait_for_threads(self, held: ExitStack) -> None:
        called = threading.Lock()
        with self._moving:
            if self._line:
                called.acquire()
            self._line.append(called)
        held.callback(self._leave, called)
        if not called.acquire(timeout=_STUCK_WAIT_SECONDS if self._stuck else LOCK_WAIT_SECONDS):
            raise TimeoutError("the writers before this one have not finished")

    def _leave(self, place: threading.Lock) -> None:
        with self._moving:
            was_first = self._line[0] is place
            self._line.remove(place)
            if was_first and self._line:
                self._line[0].release()


@contextmanager
def synced_at_the_end(log: Path) -> Iterator[None]:
    """Enter it before the commit, since a file tells of disk errors only from when it is opened."""
    try:
        with log.open("rb", buffering=0) as file:
            yield
            _sync(file)
    except OSError as error:
        raise Refused(*UNAVAILABLE) from error
