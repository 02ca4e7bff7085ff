"""Every wait has an end: for a process that was stopped, for a lease, and for readers."""

import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import event, select, update

from follows.common import clock
from follows.db import dialects, schema
from follows.db.connection import current_database, snapshot, sql, write
from follows.db.models import User, WorkerLease
from follows.db.sqlite.file_locks import FileLock, file_lock
from follows.errors import SetupError, Unavailable
from follows.factory import CHORES, JOB_KINDS
from follows.worker import background, lease, wal
from tests.conftest import GIVEN_DATABASE
from tests.support.processes import environment
from tests.support.running import Running, in_background
from tests.support.servers import wait_until

SLACK_SECONDS = 4

# Locks user 1, and stops itself inside the transaction.
STOPS_IN_A_WRITE = """
import os, signal
from follows.worker import background
from follows.factory import create_app
from follows.store.transaction import transactional

@transactional
def stop(tx):
    tx.lock(1)
    print("locked", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)

with create_app().app_context():
    stop()
"""


@pytest.fixture
def cache():
    return "absent"


@contextmanager
def stopped_writer(url, before=""):
    env = environment({"DATABASE_URL": url, "REDIS_URL": ""})
    command = [sys.executable, "-c", before + STOPS_IN_A_WRITE]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


@pytest.mark.slow
def test_writes_get_503_and_reads_go_on_while_a_stopped_process_has_the_turn(tmp_path):
    url = f"sqlite:///{tmp_path}/follows.db"
    with Running(tmp_path, url) as site:
        star, fan = site.new_users(2)
        with stopped_writer(url):
            started = time.monotonic()
            # More than there are connections.
            writes = [in_background(site.follow, fan, star) for _ in range(40)]

            assert site.followers(star) == []
            assert not any(outcome.done() for outcome in writes)
            assert {outcome.result() for outcome in writes} == {503}
            assert time.monotonic() - started < dialects.LOCK_WAIT_SECONDS + SLACK_SECONDS
            assert site.call("GET", "/readyz").status_code == 503

            # From now on only one waits, so that the others leave their threads to readers.
            started = time.monotonic()
            writes = [in_background(site.follow, fan, star) for _ in range(4)]
            wait_until(lambda: sum(outcome.done() for outcome in writes) >= 3)
            assert time.monotonic() - started < dialects.LOCK_WAIT_SECONDS - 1

        wait_until(lambda: site.follow(fan, star) < 300)
        assert site.followers(star) == [fan]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
def test_a_database_server_frees_the_locks_of_a_stopped_process(new_database, tmp_path):
    # The real limit of 10 s would only make the test longer.
    sooner = """
import re
from follows.db import dialects
for statements in (dialects.ON_CONNECT["mysql"], dialects.ON_CONNECT["postgresql"]):
    statements[:] = [re.sub("(idle_.*?_timeout = '?)10", r"\\g<1>1", s) for s in statements]
"""
    with Running(tmp_path, new_database) as site:
        star, fan = site.new_users(2)
        with stopped_writer(new_database, sooner):
            assert site.follow(fan, star) == 201


@pytest.mark.slow
def test_a_long_snapshot_may_pause(mariadb_server, tmp_path, monkeypatch):
    def read_twice():
        with snapshot(long=True) as reader:
            reader.rows(select(User.id))
            time.sleep(1.5)
            return reader.column(select(User.id))

    sooner = [*dialects.ON_CONNECT["mysql"], "SET idle_transaction_timeout = 1"]
    monkeypatch.setitem(dialects.ON_CONNECT, "mysql", sooner)
    with Running(tmp_path, mariadb_server.create_database("pausing")) as site:
        assert site.new_users(1) == site.run(read_twice)


@pytest.mark.every_database
def test_the_wait_for_the_migration_lock_ends_and_says_why(site, monkeypatch):
    monkeypatch.setattr(schema, "LOCK_WAIT_SECONDS", 0.1)

    with site.app.app_context(), schema.locked(create=False):
        waiting = in_background(site.run, lambda: schema.ensure_current(migrate=True))
        with pytest.raises(SetupError, match="held the migration lock"):
            waiting.result(30)


def test_waits_that_gave_up_leave_one_thread_and_then_no_lock(tmp_path):
    path = tmp_path / "lock"
    lock = FileLock(path)
    with file_lock(path):
        before = set(threading.enumerate())
        for _ in range(5):
            with pytest.raises(TimeoutError), lock.held(0.001):
                pass
        [waiting] = set(threading.enumerate()) - before

    waiting.join(30)
    with file_lock(path, 0), pytest.raises(TimeoutError), lock.held(0):
        pass


def new_worker(site):
    return background.Worker(site.app, None, JOB_KINDS, CHORES)


@pytest.mark.every_database
def test_a_lease_from_before_the_clock_was_set_back_is_dead_and_is_taken_over(site):
    site.keep_up()
    dead = site.run(lease.current).holder
    ahead = update(WorkerLease).values(expires_at=WorkerLease.expires_at + clock.HOUR)
    site.run(write, lambda connection: connection.run(ahead))

    assert not site.visitor.read("/readyz")["worker_running"]
    site.run(new_worker(site).keep_up)
    assert site.run(lease.current).holder != dead


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
@pytest.mark.parametrize("error", [-clock.HOUR, clock.HOUR])
def test_a_machine_with_a_wrong_clock_leaves_a_live_lease_alone(site, pass_time, error):
    site.keep_up()
    before = site.run(lease.current)
    pass_time(error)

    site.run(new_worker(site).keep_up)

    after = site.run(lease.current)
    assert after.holder == before.holder or after.read_at >= before.expires_at


def test_a_worker_holds_the_lease_only_while_it_renews_it(site, monkeypatch):
    now, uptime = clock.now(), time.monotonic()
    monkeypatch.setattr(clock, "now", lambda: now)
    monkeypatch.setattr(time, "monotonic", lambda: uptime)
    other = new_worker(site)
    assert not site.worker.holds_lease

    site.keep_up()
    site.run(other.keep_up)
    assert (site.worker.holds_lease, other.holds_lease) == (True, False)

    uptime += lease.SURE_SECONDS
    assert not site.worker.holds_lease


@pytest.mark.slow
def test_a_site_whose_worker_is_stuck_is_not_ready(tmp_path, monkeypatch):
    monkeypatch.setattr(background, "STALLED_SECONDS", 1, raising=False)
    with Running(tmp_path, f"sqlite:///{tmp_path}/follows.db") as site:
        wait_until(site.is_ready)

        with site.worker_at_rest():
            wait_until(lambda: site.call("GET", "/readyz").status_code == 503, 10)

        wait_until(site.is_ready)


@contextmanager
def overlapping_reads(path):
    """At every moment, one of them is under way."""

    def read_on():
        with closing(sqlite3.connect(path)) as older, closing(sqlite3.connect(path)) as newer:
            while True:
                newer.execute("BEGIN")
                newer.execute("SELECT count(*) FROM users").fetchall()
                older.rollback()
                older, newer = newer, older
                if stop.wait(0.1):
                    return

    stop = threading.Event()
    reading = in_background(read_on)
    try:
        yield
    finally:
        stop.set()
        reading.result(30)


def fill_the_log(site, megabytes):
    def rewrite(connection):
        connection.execute("CREATE TABLE IF NOT EXISTS ballast (id INTEGER PRIMARY KEY, data)")
        connection.execute(f"REPLACE INTO ballast VALUES (1, randomblob({megabytes << 20}))")

    site.run(write, rewrite)


@pytest.mark.slow
def test_the_write_ahead_log_stays_bounded_beside_overlapping_reads(tmp_path):
    path, log = tmp_path / "follows.db", tmp_path / "follows.db-wal"
    with Running(tmp_path, f"sqlite:///{path}") as site, overlapping_reads(path):
        for _ in range(2):
            for _ in range(9):
                fill_the_log(site, 4)

            wait_until(lambda: log.stat().st_size <= 32 << 20, 15, "the log to be emptied")


def test_a_long_read_costs_writers_a_pause_only_each_time_the_log_doubles(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(dialects, "WAL_BYTES", 1 << 19)
    monkeypatch.setattr(wal, "READS_END_SECONDS", 0)
    with Running(tmp_path, f"sqlite:///{tmp_path}/follows.db") as site, site.worker_at_rest():
        with site.app.app_context(), snapshot() as reader:
            reader.rows(select(User.id))
            fill_the_log(site, 1)
            for _ in range(3):
                wal.keep_short()
            assert caplog.text.count("A long read") == 1

        fill_the_log(site, 3)
        site.run(wal.keep_short)

        assert (tmp_path / "follows.db-wal").stat().st_size < 1 << 19
        assert site.run(current_database).wal_stuck_at == 0


def test_a_process_without_the_lease_does_only_the_chores_of_every_process(site, monkeypatch):
    now, done = clock.now(), []
    monkeypatch.setattr(clock, "now", lambda: now)
    site.keep_up()
    chores = [
        background.Chore(60, lambda: done.append("the holder's")),
        background.Chore(60, lambda: done.append("its own"), in_every_process=True),
    ]
    standing_by = background.Worker(site.app, None, JOB_KINDS, chores)

    standing_by.start()
    try:
        wait_until(lambda: done)
    finally:
        standing_by.stop()

    assert done == ["its own"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["mariadb"])
@pytest.mark.skipif(bool(GIVEN_DATABASE), reason="It freezes a server of its own")
def test_a_server_that_freezes_while_a_connection_is_set_up_is_given_up(site, mariadb_server):
    database = site.run(current_database)
    database.pool.drop_idle_connections()
    # Before the statements that SQLAlchemy runs on a new connection.
    listener = (database.engine, "connect", lambda *_: mariadb_server.freeze())
    event.listen(*listener, insert=True)
    rescue = threading.Timer(3 + 2 * SLACK_SECONDS, mariadb_server.thaw)
    rescue.start()
    try:
        with database.watchdog.watching(), pytest.raises(Unavailable):
            site.run(sql.rows, select(User.id))
    finally:
        rescue.cancel()
        event.remove(*listener)
        mariadb_server.thaw()

    assert database.watchdog.waits == {}
    wait_until(lambda: site.visitor.get("/users").status_code == 200)
