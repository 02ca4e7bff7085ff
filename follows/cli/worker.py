import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from follows.cli.context import opened_site
from follows.common.logs import log
from follows.worker.background import current_worker

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


@click.command("worker")
def worker_command() -> None:
    """Run the background worker alone, until SIGTERM or Ctrl-C.

    Every server process has one too, and only one of them works at a time.
    """
    with opened_site("create"):
        log.setLevel(logging.INFO)
        worker = current_worker()
        with _noted_stops() as stops:
            worker.start()
            log.info("The background worker is running")
            while not stops:
                time.sleep(0.1)
        # A second signal does not wait for the batch under way.
        worker.stop()


@contextmanager
def _noted_stops() -> Iterator[list[int]]:
    """Blocking the signals would not do: a thread that is already running would take them."""
    stops: list[int] = []
    before = {
        stop: signal.signal(stop, lambda number, _: stops.append(number)) for stop in _STOP_SIGNALS
    }
    try:
        yield stops
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
