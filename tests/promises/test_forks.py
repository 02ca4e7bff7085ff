"""A forked process shares no connection, lock or thread with its parent."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from sqlalchemy import make_url

from tests.support.hosts import Program
from tests.support.processes import environment

pytestmark = pytest.mark.slow

WORKERS = {"sync": [], "threaded": ["--threads", "4"], "gevent": ["--worker-class", "gevent"]}


@pytest.mark.every_database
@pytest.mark.parametrize("workers", WORKERS)
def test_each_user_gets_their_own_list_under_gunicorn_preload(
    site, database_url, redis_server, workers
):
    def get(path):
        reply = requests.get(f"http://127.0.0.1:{server.port}{path}", timeout=20)
        assert reply.status_code == 200
        return reply

    options = ["--preload", "--workers", "2", "--bind", "127.0.0.1:{port}", *WORKERS[workers]]
    host = ["--pythonpath", Path(__file__).parent, "preloaded_host:app"]
    command = [sys.executable, "-m", "gunicorn", *options, *host]
    with (
        Program(*command, SQL=database_url, REDIS=redis_server.url) as server,
        ThreadPoolExecutor(8) as clients,
    ):
        processes, done = set(), 0
        while done < 64 or (len(processes) < 2 and done < 640):
            batch = range(done, done := done + 32)
            replies = clients.map(lambda n: get(f"/round/{n % 8}/new{n}").json(), batch)
            for n, reply in zip(batch, replies, strict=True):
                assert reply["lists"] == [[f"star{n % 8}"]] * 2
                processes.add(reply["process"])

        assert len(processes) == 2
        url = make_url(database_url)
        ours = f"port {url.port}" if url.port else url.database
        assert [name for name in get("/inherited").json() if name.startswith(ours)] == []
        assert get("/tls").text == "SSLContext"


PRELUDE = """
import os, signal, threading, time
from pathlib import Path
from sqlalchemy import select
from follows.accounts import throttle
from follows.db.connection import sql, write
from follows.db.models import Attempt
from follows.factory import create_app

signal.alarm(50)
app = create_app()
app.app_context().push()

def add(connection):
    throttle.spend(connection, throttle.Limit("test", 100, 60, ""), "someone")

def in_a_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(40)
        work()
        os._exit(0)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
"""


def output_of(script, url, folder):
    env = environment({"DATABASE_URL": url, "REDIS_URL": "", "FOLLOWS_DATA_DIR": folder})
    command = [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.every_database
def test_a_child_works_though_another_thread_was_writing_at_the_fork(site, database_url, tmp_path):
    script = """
        from follows.store.heavy import HeavyWork
        heavy, inside = HeavyWork(at_once=1), threading.Event()

        def slowly(connection):
            add(connection)
            inside.set()
            time.sleep(0.2)
            # This needs a second connection, while the fork waits for the first.
            sql.rows(select(Attempt.id))

        def in_the_parent():
            with app.app_context(), heavy.turn():
                write(slowly)
                time.sleep(0.2)

        def in_the_child():
            with heavy.turn():
                write(add)

        (thread := threading.Thread(target=in_the_parent)).start()
        inside.wait()
        status = in_a_child(in_the_child)()
        thread.join()
        print(status, len(sql.rows(select(Attempt.id))))
    """

    assert output_of(script, database_url, tmp_path) == ["0", "2"]


def test_a_child_does_not_keep_the_file_lock_of_a_parent_that_died(tmp_path):
    script = """
        from follows.db.sqlite.file_locks import file_lock
        lock, (wait, done) = Path(os.environ["FOLLOWS_DATA_DIR"], "lock"), os.pipe()

        def fork_and_die():
            with file_lock(lock):
                in_a_child(lambda: os.read(wait, 1))
                os._exit(0)

        in_a_child(fork_and_die)()
        with file_lock(lock):
            print("free")
        os.write(done, b".")
    """

    assert output_of(script, f"sqlite:///{tmp_path}/follows.db", tmp_path) == ["free"]
