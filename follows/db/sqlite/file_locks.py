"""Locks between the processes of one machine, with a time limit."""

import fcntl
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from io import FileIO
from pathlib import Path
from weakref import WeakSet

from follows.db.dialects import LOCK_WAIT_SECONDS

_THREAD_STAYS_SECONDS = 0.2

_open_files: WeakSet[FileIO] = WeakSet()


def _close_inherited_files() -> None:
    """A forked child would otherwise hold the locks of a parent that has died."""
    for file in list(_open_files):
        file.close()


os.register_at_fork(after_in_child=_close_inherited_files)


class FileLock:
    """The kernel frees it if the process dies. One thread at a time may use an instance.

    flock has no time limit, and its holder may be a process that was stopped. Polling would halve
    the rate of writes, so a thread of its own does the waiting, and can be left to it.
    """

    def __init__(self, *paths: Path) -> None:
        """The last file is the lock. Each before it is held only while waiting for the next."""
        self._paths = paths
        self._changed = threading.Condition()
        self._held: FileIO | None = None
        self._ahead: list[FileIO] = []
        self._wanted = False
        self._waiting = False
        self._has_thread = False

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
        private = partial(os.open, mode=0o600)
        self._ahead = [FileIO(path, "a", opener=private) for path in self._paths]
        _open_files.update(self._ahead)
        try:
            self._advance(_try_lock)
        except BlockingIOError:
            if not self._has_thread:
                threading.Thread(target=self._wait_when_asked, daemon=True).start()
                self._has_thread = True
            self._waiting = True
            self._changed.notify()

    def _advance(self, lock: Callable[[FileIO], None]) -> None:
        while self._ahead:
            lock(self._ahead[0])
            self._let_go()
            self._held = self._ahead.pop(0)

    def _wait_when_asked(self) -> None:
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._waiting, _THREAD_STAYS_SECONDS):
                    self._has_thread = False
                    return
            self._advance(_wait_for_lock)
            with self._changed:
                self._waiting = False
                if not self._wanted:
                    self._let_go()
                self._changed.notify()

    def _let_go(self) -> None:
        if self._held and not self._held.closed:
            # Closing alone would not free it while a child has a copy.
            fcntl.flock(self._held, fcntl.LOCK_UN)
            self._held.close()


def _try_lock(file: FileIO) -> None:
    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _wait_for_lock(file: FileIO) -> None:
    monkey = sys.modules.get("gevent.monkey")
    if monkey and monkey.is_module_patched("threading"):
        # Our thread is then a greenlet, and flock would stop all the others with it.
        sys.modules["gevent"].get_hub().threadpool.apply(fcntl.flock, (file, fcntl.LOCK_EX))
    else:
        fcntl.flock(file, fcntl.LOCK_EX)


def file_lock(path: Path, seconds: float = LOCK_WAIT_SECONDS) -> AbstractContextManager[None]:
    return FileLock(path).held(seconds)
