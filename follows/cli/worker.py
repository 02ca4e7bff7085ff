import logging
import signal

import click

from follows.cli.context import opened_site
from follows.logs import log
from follows.store.worker import current_worker

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


@click.command("worker")
def worker_command() -> None:
    """Run the background worker alone, until SIGTERM or Ctrl-C.

    Every server process has one too, and only one of them works at a time.
    """
    with opened_site():
        log.setLevel(logging.INFO)
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        worker = current_worker()
        worker.start()
        log.info("The background worker is running")
        signal.sigwait(_STOP_SIGNALS)
        # A second signal does not wait for the batch under way.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        worker.stop()
