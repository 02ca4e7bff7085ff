import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.processes import FOLLOWS, environment, run_follows
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

SIGNALS_ITSELF = """
import os, time
from follows.cli.main import main
from follows.worker.background import Worker

def signalled(step):
    def run(self):
        os.kill(os.getpid(), {stop:d})
        time.sleep(0.2)
        step(self)
        print(step.__name__, "finished", flush=True)
    return run

for name in {steps}:
    setattr(Worker, name, signalled(getattr(Worker, name)))
main()
"""


def worker_signalled_in(*steps, stop=signal.SIGTERM):
    script = SIGNALS_ITSELF.format(steps=steps, stop=stop)
    return run_follows("worker", program=(sys.executable, "-c", script))


def test_the_worker_runs_alone_and_stops_on_a_signal(tmp_path):
    env = {"FOLLOWS_DATA_DIR": tmp_path}
    run_follows("user", "create", "ada", env=env, check=True)

    with (
        closing(sqlite3.connect(tmp_path / "follows.db")) as database,
        subprocess.Popen([*FOLLOWS, "worker"], env=environment(env)) as worker,
    ):
        try:
            wait_until(lambda: database.execute("SELECT position FROM events").fetchall() == [(1,)])
        finally:
            worker.terminate()

    assert worker.returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_signal_that_comes_while_the_worker_starts_stops_it_in_good_order(stop):
    done = worker_signalled_in("start", stop=stop)

    assert (done.returncode, done.stdout) == (0, "start finished\n")


def test_a_second_signal_does_not_wait_for_the_worker():
    done = worker_signalled_in("start", "stop")

    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "start finished\n")
