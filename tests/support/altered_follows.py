"""`follows`, with parts of the server replaced. Usage: altered_follows.py NAME,NAME COMMAND..."""

import os
import signal
import sys
from contextlib import contextmanager
from importlib import import_module

DOOMED_USER_ID = 666_666


def patient():
    """Waits for Redis, so that a busy machine is not taken for a fault."""
    import_module("follows.cache.nodes").TIMEOUT_SECONDS = 10
    import_module("follows.cache.client").READING_SECONDS = 100


def dies_after_commit():
    """The whole server is killed when a change to the doomed user is about to go to Redis."""
    cache = import_module("follows.cache.helper").Cache
    write = cache.write

    def write_or_die(self, changes):
        if DOOMED_USER_ID in changes:
            os.killpg(0, signal.SIGKILL)
        write(self, changes)

    cache.write = write_or_die


def dies_in_a_job():
    """Jobs are left to the worker, and the whole server is killed in a job's second batch."""
    import_module("follows.store.jobs").FINISHED_BEFORE_REPLY = 0
    settling = import_module("follows.graph.settling")
    settle, batches = settling.settle, []

    def settle_then_die(*args):
        batches.append(settle(*args))
        if len(batches) == 2:
            os.killpg(0, signal.SIGKILL)
        return batches[-1]

    settling.settle = settle_then_die


def _serve_with(names):
    # The parts count into the server's metrics folder only if they are imported after it is made.
    folder = import_module("follows.server.metrics_folder")
    in_use = folder.in_use

    @contextmanager
    def in_use_and_altered(*args):
        with in_use(*args):
            for name in names:
                globals()[name]()
            yield

    folder.in_use = in_use_and_altered


if __name__ == "__main__":
    # This folder has a `site` of its own.
    del sys.path[0]
    _serve_with(sys.argv.pop(1).split(","))
    import_module("follows.cli.main").main()
