"""SQLite's own busy wait can starve a writer for seconds. This makes writers queue."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from follows.db.dialects import LOCK_WAIT_SECONDS
from follows.db.faults import BUSY
from follows.db.sqlite.file_locks import FileLock
from follows.errors import Unavailable

# While the queue stands still, writers must not take up all the threads that readers need.
_STUCK_WAIT_SECONDS = 0.1


class QueueStuck(Unavailable):
    """The turn did not come in time."""


class WriterQueue:
    def __init__(self, database: Path) -> None:
        # A process holds the first file while it waits for the second, so that the one which
        # wrote last cannot slip in again ahead of it.
        self._processes = FileLock(Path(f"{database}-queue"), Path(f"{database}-turn"))
        # A lock for each of this process's writers. The first has the turn, and the others wait
        # for their locks to be released.
        self._waiting: deque[threading.Lock] = deque()
        self._changing = threading.Lock()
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
        own = threading.Lock()
        with self._changing:
            if self._waiting:
                own.acquire()
            self._waiting.append(own)
        held.callback(self._leave, own)
        if not own.acquire(timeout=_STUCK_WAIT_SECONDS if self._stuck else LOCK_WAIT_SECONDS):
            raise TimeoutError("the writers before this one have not finished")

    def _leave(self, own: threading.Lock) -> None:
        with self._changing:
            was_first = self._waiting[0] is own
            self._waiting.remove(own)
            if was_first and self._waiting:
                self._waiting[0].release()
