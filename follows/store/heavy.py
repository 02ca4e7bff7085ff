"""Bounds work that takes much memory or time, so that it leaves room for everything else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from follows.common.forks import per_process
from follows.errors import Unavailable
from follows.i18n import _

WAIT_SECONDS = 5


class HeavyWork:
    """Bounds one kind of work. All the sites of a process share the bound, as they do its memory.

    Only `in_line` callers may wait, because each of them keeps one of the server's threads.
    """

    def __init__(self, *, at_once: int, in_line: int = 4) -> None:
        self._at_once, self._in_line = at_once, in_line

    @per_process
    def _working(self) -> threading.Semaphore:
        return threading.Semaphore(self._at_once)

    @per_process
    def _admitted(self) -> threading.Semaphore:
        return threading.Semaphore(self._at_once + self._in_line)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for a turn. Do not take one inside a transaction, or inside another turn."""
        with self._holding(self._admitted, 0), self._holding(self._working, WAIT_SECONDS):
            yield

    @contextmanager
    def _holding(self, places: threading.Semaphore, patience: float) -> Iterator[None]:
        if not places.acquire(timeout=patience):
            message = _("The site is busy with other requests like this. Try again in a moment.")
            raise Unavailable("busy", message)
        try:
            yield
        finally:
            places.release()
