"""The server processes: each runs waitress, and is forked from an app that is already built."""

import gc
import multiprocessing
import os
import resource
import signal
import socket
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from flask import Flask

from follows.accounts import passwords
from follows.common.logs import log
from follows.server import address, connections, http, metrics_folder

# So that a process that cannot start is not started again in a tight loop.
RESTART_SECONDS = 1

_STOPS = {signal.SIGTERM, signal.SIGINT}


class Processes:
    def __init__(self, app: Flask, listener: socket.socket, workers: int, threads: int) -> None:
        self._app = app
        self._listeners = address.shared_out(listener, workers)
        self._parent = os.getpid()
        self._stopping = False
        self._threads = threads

    def run(self, when_ready: Callable[[], None]) -> None:
        """Returns after SIGTERM or SIGINT."""
        _allow_enough_files()
        for stop in _STOPS:
            signal.signal(stop, self._note_stop)
        gc.freeze()
        workers = [self._fork(listener) for listener in self._listeners]
        try:
            when_ready()
            while not self._stopping:
                time.sleep(0.1)
                workers = list(map(self._kept_alive, workers, self._listeners))
        finally:
            for listener in self._listeners:
                listener.close()
            _stop(workers)

    def _note_stop(self, *_: object) -> None:
        self._stopping = True

    def _kept_alive(self, worker: BaseProcess, listener: socket.socket) -> BaseProcess:
        if worker.is_alive():
            return worker
        time.sleep(RESTART_SECONDS)
        if self._stopping:
            return worker
        log.warning("Server process %s ended with status %s", worker.pid, worker.exitcode)
        return self._fork(listener)

    def _fork(self, listener: socket.socket) -> BaseProcess:
        """A forked worker starts at once, even while the database is down, and shares memory."""
        worker = multiprocessing.get_context("fork").Process(target=self._serve, args=[listener])
        # A signal that came in the middle of the fork would be lost.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        worker.start()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        return worker

    def _serve(self, listener: socket.socket) -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        for other in {*self._listeners} - {listener}:
            other.close()
        passwords.hash_on_own_threads()
        self._app.extensions["follows.worker"].start()
        # The signal handlers are inherited, so `_stopping` is set here as it is in the parent.
        http.serve(self._app, listener, self._threads, lambda: self._stopping or self._is_orphan())
        if self._is_orphan():
            metrics_folder.remove()
        # Python would wait for threads that may be stuck, with no parent left to end them.
        os._exit(0)

    def _is_orphan(self) -> bool:
        return os.getppid() != self._parent


def _stop(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + http.STOP_SECONDS
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
        worker.join()


def _allow_enough_files() -> None:
    """Each connection may have a temporary file too, and the usual allowance is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = max(soft, min(hard, 4 * connections.MOST_CONNECTIONS))
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
