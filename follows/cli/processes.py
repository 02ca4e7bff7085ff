"""The server processes: granian's, forked from an app that is already built."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from flask import Flask
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import MPServer

from follows.cli import metrics_folder
from follows.cli.address import Address

# Granian counts open connections, idle ones too.
CONNECTIONS_PER_WORKER = 512
STOP_SECONDS = 10

_LOG_TO_STANDARD_ERROR = {"class": "logging.StreamHandler", "formatter": "generic"}


class Processes(MPServer):
    def __init__(self, app: Flask, address: Address, workers: int, threads: int) -> None:
        super().__init__(
            "follows",
            address=address.ip,
            port=address.port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            workers=workers,
            blocking_threads=threads,
            backpressure=CONNECTIONS_PER_WORKER,
            respawn_failed_workers=True,
            workers_kill_timeout=STOP_SECONDS,
            log_level=LogLevels.warning,
            log_dictconfig={
                "handlers": dict.fromkeys(("console", "access"), _LOG_TO_STANDARD_ERROR)
            },
        )
        self._app = app
        self._address = address
        self._parent = os.getpid()

    def run(self, when_ready: Callable[[], None]) -> None:
        """Returns after SIGTERM or SIGINT."""
        self._when_ready = when_ready
        # A forked worker starts at once, even while the database is down, and shares memory.
        multiprocessing.set_start_method("fork", force=True)
        gc.freeze()
        self.serve(target_loader=self._begin_worker, wrap_loader=False)

    def startup(self, spawn_target: Any, target_loader: Any) -> None:
        try:
            super().startup(spawn_target, target_loader)  # type: ignore[no-untyped-call]
            while not self.main_loop_interrupt.wait(0.01):
                if self._address.accepts_connections():
                    self._when_ready()
                    return
        except BaseException:
            self.shutdown()
            raise

    def shutdown(self, exit_code: int = 0) -> None:
        threading.Thread(target=self._keep_telling_workers_to_stop, daemon=True).start()
        super().shutdown(exit_code)  # type: ignore[no-untyped-call]

    def _keep_telling_workers_to_stop(self) -> None:
        """One that is still starting can miss the signal, and would be waited for in vain."""
        while self.wrks:
            time.sleep(1)
            for worker in list(self.wrks):
                worker.terminate()  # type: ignore[no-untyped-call]

    def _begin_worker(self) -> Flask:
        # Ctrl-C reaches the parent too, and a worker that is told twice at once can hang.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        # Until granian sets the worker's own handler, the parent's would swallow a stop.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=self._stop_when_orphaned, daemon=True).start()
        self._app.extensions["follows.worker"].start()
        return self._app

    def _stop_when_orphaned(self) -> None:
        while os.getppid() == self._parent:
            time.sleep(0.2)
        metrics_folder.remove()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(1)
