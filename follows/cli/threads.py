"""The threads of one server process. Few are at work, unless those few are held up."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

# Threads that fight over the interpreter cost more than a short request does.
USUALLY_AT_WORK = 2
PATIENCE_SECONDS = 0.005


class Threads:
    """Only the event loop calls it. A thread takes one job after another until none is left."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._pool = ThreadPoolExecutor(most)
        self._jobs: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._at_work = 0
        self._watching = False

    def run(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[T] = loop.create_future()
        self._jobs.append((job, outcome))
        self._staff(loop, USUALLY_AT_WORK)
        return outcome

    def _staff(self, loop: asyncio.AbstractEventLoop, wanted: int) -> None:
        if self._jobs and self._at_work < min(wanted, self._most):
            self._at_work += 1
            self._pool.submit(self._work, loop)
        if not self._watching and (waiting := self._jobs.copy()):
            self._watching = True
            loop.call_later(PATIENCE_SECONDS, self._look_again, loop, waiting[0])

    def _look_again(self, loop: asyncio.AbstractEventLoop, first_in_line: Any) -> None:
        self._watching = False
        held_up = first_in_line in self._jobs.copy()
        self._staff(loop, self._most if held_up else USUALLY_AT_WORK)

    def _work(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            try:
                job, outcome = self._jobs.popleft()
            except IndexError:
                loop.call_soon_threadsafe(self._rest, loop)
                return
            try:
                loop.call_soon_threadsafe(outcome.set_result, job())
            except Exception as error:
                loop.call_soon_threadsafe(outcome.set_exception, error)

    def _rest(self, loop: asyncio.AbstractEventLoop) -> None:
        self._at_work -= 1
        self._staff(loop, USUALLY_AT_WORK)
