"""The background worker. One thread keeps the lease and repairs Redis; one runs jobs and chores.

They are apart so that a long batch cannot let the cache's marker grow old. A third frees
every thread of the process that waits for a frozen database or a dead connection.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from flask import Flask, current_app

from follows.cache import namespace
from follows.cache.helper import Cache
from follows.common.forks import per_process
from follows.common.logs import log
from follows.db import events, going_back
from follows.db.connection import current_database, sql
from follows.errors import Unavailable
from follows.store import jobs
from follows.worker import lease
from follows.worker.repair import Repairer

PASS_SECONDS = 0.2
PAUSE_AFTER_FAILURE_SECONDS = 10
STALLED_SECONDS = lease.SECONDS + 1

# It returns true when there is more to do at once.
Task = Callable[[], bool | None]


class Chore(NamedTuple):
    every_seconds: float
    # Returns a true value when there is more to do at once.
    run: Callable[[], object]
    # Otherwise only in the one that holds the lease.
    in_every_process: bool = False


class Poller(Protocol):
    """Work that waits on other servers. A thread of its own calls `poll` five times a second."""

    def poll(self) -> None: ...

    def close(self) -> None: ...


class _Threads:
    """The worker's threads in one process."""

    def __init__(self) -> None:
        self.started: list[threading.Thread] = []
        self.watchdog: threading.Thread | None = None
        self.starting = threading.Lock()
        self.stopping = threading.Event()
        self.work_has_ended = threading.Event()


class Worker:
    def __init__(
        self,
        app: Flask,
        cache: Cache | None,
        kinds: Sequence[jobs.Kind],
        chores: Sequence[Chore],
        pollers: Sequence[Poller] = (),
    ) -> None:
        self._app = app
        self._repairer = Repairer(cache) if cache else None
        self._kinds = {kind.name: kind for kind in kinds}
        self._chores = chores
        self._pollers = pollers
        self._not_before: dict[object, float] = {}
        self._holder = lease.new_holder()
        self._leading = False
        self._lease_sure_until = 0.0
        self._last_pass_at = 0.0
        self._reaches_redis = False
        # The position and stamp of the newest event that this process has seen.
        self._newest_event = (0, 0)

    @per_process
    def _threads(self) -> _Threads:
        return _Threads()

    @property
    def holds_lease(self) -> bool:
        """For any thread to ask before a step that one process alone should take. Runs no SQL."""
        return self._leading and time.monotonic() < self._lease_sure_until

    @property
    def started(self) -> bool:
        return bool(self._threads.started)

    @property
    def stalled(self) -> bool:
        """It has for some time neither done the work nor seen that another process does."""
        return self.started and time.monotonic() > self._last_pass_at + STALLED_SECONDS

    def start(self) -> None:
        """Cheap to call again. Threads do not survive a fork, so each process starts its own."""
        threads = self._threads
        if threads.started:
            return
        with threads.starting:
            if not threads.started:
                self._leading = False
                self._last_pass_at = time.monotonic()
                self._holder = lease.new_holder()
                polls = [poller.poll for poller in self._pollers]
                tasks = (self.keep_up, self._do_own_share, *polls)
                threads.started += [self._start_thread(task, threads.stopping) for task in tasks]
                threads.watchdog = self._start_thread(_watch_database, threads.work_has_ended)

    def stop(self) -> None:
        """The watchdog goes last, since the others may be waiting on a dead connection."""
        threads = self._threads
        with threads.starting:
            threads.stopping.set()
        for thread in threads.started:
            thread.join()
        self._leading = False
        for poller in self._pollers:
            poller.close()
        threads.work_has_ended.set()
        if threads.watchdog:
            threads.watchdog.join()

    def keep_up(self) -> None:
        """One pass: hold the lease, number new events and repair Redis."""
        repairer = self._repairer
        try:
            current_database().check_server(sql)
            self._newest_event = going_back.check(*self._newest_event)
            if repairer:
                namespace.refresh(repairer.cache.client)
            if repairer and not self._leading:
                self._reaches_redis = repairer.reaches_redis()
            asked_at = time.monotonic()
            self._leading = lease.claim(self._holder, self._reaches_redis)
            self._lease_sure_until = asked_at + lease.SURE_SECONDS
            if self._leading and repairer:
                self._reaches_redis = repairer.run_pass()
            elif self._leading:
                events.number_committed()
        except BaseException:
            self._leading = False
            if repairer:
                repairer.start_afresh()
            raise
        self._last_pass_at = time.monotonic()

    def work(self) -> bool:
        """One batch of each job, and the chores that are due. Returns whether there is more."""
        more = False
        for job in jobs.for_the_worker():
            if self._is_due(job.token):
                with self._set_aside_on_failure(job.token, f"The job {job.kind}"):
                    more |= jobs.advance(self._kinds[job.kind], job.token)
        return self._do_chores(self._chores) or more

    def _do_chores(self, chores: Iterable[Chore]) -> bool:
        more = False
        for chore in chores:
            if self._is_due(chore):
                with self._set_aside_on_failure(chore, "A chore"):
                    if chore.run():
                        more = True
                    else:
                        self._not_before[chore] = time.monotonic() + chore.every_seconds
        return more

    def _do_own_share(self) -> bool:
        if self._leading:
            return self.work()
        return self._do_chores(chore for chore in self._chores if chore.in_every_process)

    def _is_due(self, task: object) -> bool:
        return self._not_before.get(task, 0) <= time.monotonic()

    @contextmanager
    def _set_aside_on_failure(self, task: object, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # An outage stops every task, but a lock that is held too long must stop only this one.
            if isinstance(error, Unavailable) and error.code != "database-busy":
                raise
            log.exception("%s failed, and will be tried again", name)
            self._not_before[task] = time.monotonic() + PAUSE_AFTER_FAILURE_SECONDS

    def _start_thread(self, task: Task, until: threading.Event) -> threading.Thread:
        thread = threading.Thread(target=self._repeat, args=[task, until], daemon=True)
        thread.start()
        return thread

    def _repeat(self, task: Task, until: threading.Event) -> None:
        pause, threads = 0.0, self._threads
        with self._app.app_context():
            # Under gevent a thread is a greenlet, which lives on in a forked child.
            while not until.wait(pause) and threads is self._threads:
                try:
                    pause = 0 if task() else PASS_SECONDS
                except Unavailable:
                    # The outage has been logged where it was met.
                    pause = PASS_SECONDS
                except Exception:
                    log.exception("The background worker failed, and will carry on")
                    pause = 1


def _watch_database() -> None:
    current_database().watchdog.check_waits()


def current_worker() -> Worker:
    worker: Worker = current_app.extensions["follows.worker"]
    return worker
