"""A pool of threads that cannot keep a process from exiting.

Python waits for every task of a `ThreadPoolExecutor` at exit, however long it takes.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue


class DaemonPool:
    def __init__(self, most_threads: int, name: str) -> None:
        self._most_threads, self._name = most_threads, name
        self._tasks: SimpleQueue[tuple[Callable[[], None], Future[None]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._idle = threading.Semaphore(0)

    def submit(self, task: Callable[[], None]) -> Future[None]:
        """Call it from one thread only. The task must log its own errors."""
        if not self._idle.acquire(blocking=False) and len(self._threads) < self._most_threads:
            thread = threading.Thread(target=self._work, name=self._name, daemon=True)
            thread.start()
            self._threads.append(thread)
        done: Future[None] = Future()
        self._tasks.put((task, done))
        return done

    def shut_down(self, *, wait: bool) -> None:
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads if wait else ():
            thread.join()

    def _work(self) -> None:
        while job := self._tasks.get():
            task, done = job
            try:
                task()
            finally:
                done.set_result(None)
            self._idle.release()
