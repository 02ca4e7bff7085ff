"""The threads of one server process, which take turns to run its event loop.

Handing a request from one thread to another costs more than a short request does, and so do threads
that fight over the interpreter. So usually one thread does everything: it runs the loop until
requests have arrived whole, answers them, and goes back to the loop. The main thread watches, and
wakes one more whenever those at work are held up by a long request or by the database.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")

# How long the loop may be left alone, and how often a thread may be woken or sent to rest.
PATIENCE_SECONDS = 0.02
# Shares of a core. Below the first, the threads mostly wait. Above the second, they mostly fight.
IDLING, CROWDED = 0.5, 0.75
# A job that has run this long is not counted, so that a few of them cannot hold up the rest.
STUCK_SECONDS = 0.2
MOST_WHEN_STUCK = 24


class Threads:
    def __init__(self, usual: int) -> None:
        """More than `usual` jobs at once would only fight for rows and cores."""
        self._usual = usual
        # One more thread is then left for the loop.
        self._most = max(usual, MOST_WHEN_STUCK)
        self._jobs: deque[Callable[[], None]] = deque()
        self._wanted = threading.Event()
        # Guards the fields below, and is what resting threads wait on.
        self._state = threading.Condition(threading.Lock())
        self._started = self._resting = self._finished = 0
        # When each thread that has a job took it.
        self._working: dict[int, float] = {}
        self._someone_at_loop = self._one_too_many = False
        self._loop_due_at = 0.0
        # Of a core, averaged over the last few looks at which there was work.
        self._share = CROWDED

    def serve(self, main: Coroutine[Any, Any, None]) -> None:
        """For the main thread. Runs `main` to its end."""
        self._loop = uvloop.new_event_loop()
        task = self._loop.create_task(main)
        task.add_done_callback(lambda _: self._wanted.set())
        while not task.done():
            self._watch()
        task.result()

    def run(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        """For a coroutine to await. The job runs outside the loop."""
        outcome: asyncio.Future[T] = self._loop.create_future()
        if not self._jobs:
            # It stops only after the other requests that came with this one.
            self._loop.stop()
        self._jobs.append(partial(self._do, job, outcome))
        return outcome

    def _watch(self) -> None:
        finished, began, computed = self._finished, time.monotonic(), time.process_time()
        time.sleep(PATIENCE_SECONDS)
        share = (time.process_time() - computed) / (time.monotonic() - began)
        with self._state:
            none_finished = finished == self._finished
            if self._working:
                self._share += (share - self._share) / 5
            active = sum(since > began - STUCK_SECONDS for since in self._working.values())
            room = 1 if self._share > CROWDED else self._usual
            self._one_too_many = active > room and not none_finished
            if self._someone_at_loop:
                if none_finished:
                    self._wanted.clear()
            elif active < self._usual and (none_finished or self._share < IDLING):
                self._wake_one()
        # While there are no requests, there is nothing to watch.
        self._wanted.wait(1)

    def _wake_one(self) -> None:
        if self._resting:
            self._resting -= 1
            self._state.notify()
        elif self._started <= self._most:
            self._started += 1
            threading.Thread(target=self._take_turns, daemon=True).start()

    def _take_turns(self) -> None:
        while True:
            with self._state:
                while not (turn := self._next_turn()):
                    self._resting += 1
                    self._state.wait()
            turn()

    def _next_turn(self) -> Callable[[], None] | None:
        """None to rest."""
        if self._one_too_many and self._working and not self._someone_at_loop:
            self._one_too_many = False
            return None
        can_work = bool(self._jobs) and len(self._working) < self._most
        if not self._someone_at_loop and (not can_work or time.monotonic() > self._loop_due_at):
            self._someone_at_loop = True
            return partial(self._run_loop, briefly=can_work)
        if can_work:
            self._working[threading.get_ident()] = time.monotonic()
            return self._jobs.popleft()
        return None

    def _run_loop(self, briefly: bool) -> None:
        if briefly:
            self._loop.call_soon(self._loop.stop)
        try:
            self._loop.run_forever()
        finally:
            with self._state:
                self._someone_at_loop = False
                self._loop_due_at = time.monotonic() + PATIENCE_SECONDS
                if not self._wanted.is_set():
                    self._wanted.set()

    def _do(self, job: Callable[[], T], outcome: "asyncio.Future[T]") -> None:
        try:
            self._loop.call_soon_threadsafe(outcome.set_result, job())
        except BaseException as error:
            self._loop.call_soon_threadsafe(outcome.set_exception, error)
        with self._state:
            del self._working[threading.get_ident()]
            self._finished += 1
