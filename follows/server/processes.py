"""The server processes: each runs uvicorn, and is forked from an app that is already built."""

import ctypes
import gc
import multiprocessing
import os
import platform
import resource
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import uvicorn
from flask import Flask

from follows.common.logs import log
from follows.server import address, connections, metrics_folder
from follows.server.bridge import Bridge
from follows.server.threads import Threads

STOP_SECONDS = 10
# So that a process that cannot start is not started again in a tight loop.
RESTART_SECONDS = 1

_STOPS = {signal.SIGTERM, signal.SIGINT}


class Processes:
    def __init__(self, app: Flask, listener: socket.socket, workers: int, threads: int) -> None:
        self._app = app
        self._listeners = address.shared_out(listener, workers)
        self._parent = os.getpid()
        self._stopping = False
        self._threads = Threads(threads)
        self._config = uvicorn.Config(
            Bridge(app, self._threads).answer,
            interface="asgi3",
            http=connections.Connection,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            access_log=False,
            log_level="error",
        )

    def run(self, when_ready: Callable[[], None]) -> None:
        """Returns after SIGTERM or SIGINT."""
        self._config.load()
        _allow_enough_files()
        _give_back_large_blocks()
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
        # Until the worker has its own handler, the parent's would swallow a stop.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        worker.start()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        return worker

    def _serve(self, listener: socket.socket) -> None:
        for other in {*self._listeners} - {listener}:
            other.close()
        server = uvicorn.Server(self._config)
        signal.signal(signal.SIGTERM, server.handle_exit)
        # SIGINT stays blocked: Ctrl-C reaches the parent too, which passes it on.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
        threading.Thread(target=self._stop_when_orphaned, daemon=True).start()
        self._app.extensions["follows.worker"].start()
        self._threads.serve(server.serve([listener]))

    def _stop_when_orphaned(self) -> None:
        while os.getppid() == self._parent:
            time.sleep(0.2)
        metrics_folder.remove()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(1)


def _stop(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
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


def _give_back_large_blocks() -> None:
    """Left alone, glibc keeps the 19 MB of a password hash for every thread that has made one."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for option in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(option, 1 << 20)
