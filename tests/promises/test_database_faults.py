import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import chain

import pytest
from sqlalchemy import func, select

from follows.common import clock
from follows.db import events, url_options
from follows.db.connection import current_database, sql, write
from follows.db.models import Event
from follows.db.servers import sockets, watchdog
from follows.errors import Unavailable
from follows.worker.background import current_worker
from tests.support import servers
from tests.support.deployment import Deployment, Server
from tests.support.race import PROMISED_SECONDS, Race
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

NOTICED_SECONDS = watchdog.PATIENCE_SECONDS + url_options.CONNECT_SECONDS
SLACK_SECONDS = 3


@pytest.fixture(scope="module", params=[servers.MariaDB, servers.PostgreSQL])
def database(request):
    """Durable, unlike the shared ones, and free to be stopped."""
    with request.param() as server:
        server.create_database("follows")
        yield server


@pytest.fixture(scope="module")
def site(database, redis_server):
    url = database.url("follows")
    with Deployment(Server(url, redis_server.url), Server(url, redis_server.url)) as deployment:
        yield deployment


def timed(call, *args):
    started = time.monotonic()
    return call(*args), time.monotonic() - started


def poll(server, path):
    answers, end = [], time.monotonic() + url_options.CONNECT_SECONDS + 1
    while time.monotonic() < end:
        reply, seconds = timed(server.call, "GET", path)
        answers.append((reply.status, "quick" if seconds < 1 else "slow"))
        time.sleep(0.05)
    return answers


def test_the_database_is_killed_and_restarted_under_load(site, database):
    with Race(site.servers) as race:
        race.warm_up()
        race.change_a_quiet_pair(site.servers[0])

        database.kill()
        try:
            for server in site.servers:
                assert server.call("GET", "/readyz").status == 503
                assert server.call("GET", "/healthz").status == 200
            logged = [server.logged("database is unavailable") for server in site.servers]
            failed = len(race.failures)
            wait_until(lambda: len(race.failures) > failed + 50, what="requests to be refused")
            assert [server.logged("database is unavailable") for server in site.servers] == logged
            assert all(logged)
        finally:
            database.start()

        for server in site.servers:
            server.wait_until_ready()
        race.warm_up()

    race.assert_kept(stale_seconds=PROMISED_SECONDS, failures=[503])
    assert site.differences() == []


def test_a_frozen_database_gives_quick_503s_and_the_site_recovers(site, database):
    server = site.servers[0]
    with Race(site.servers) as race:
        race.warm_up()

        database.freeze()
        try:
            reply, seconds = timed(server.call, "GET", "/readyz")
            assert reply.status == 503
            assert seconds < NOTICED_SECONDS + SLACK_SECONDS
            with ThreadPoolExecutor(5) as threads:
                alive, *ready = threads.map(partial(poll, server), ["/healthz"] + ["/readyz"] * 4)
            assert set(alive) == {(200, "quick")}
            ready = Counter(chain(*ready))
            # Each of the two tries that can start in that time may hold up one request.
            assert ready.pop((503, "slow"), 0) <= 2
            assert set(ready) == {(503, "quick")}
        finally:
            database.thaw()

        for server in site.servers:
            server.wait_until_ready()
        race.warm_up()

    race.assert_kept(stale_seconds=PROMISED_SECONDS, failures=[503])
    assert site.differences() == []


def test_a_slow_statement_is_not_taken_for_a_frozen_database(site):
    def sleep(connection):
        name = "sleep" if connection.dialect == "mysql" else "pg_sleep"
        tries.append(name)
        connection.execute(f"SELECT {name}({url_options.CONNECT_SECONDS + 0.5})")

    tries = []
    # Clears the pool of connections from before another test's restart.
    site.run(sql.scalar, select(1))
    worker = site.run(current_worker)
    worker.start()
    try:
        with ThreadPoolExecutor() as thread:
            thread.submit(site.run, write, sleep).result(30)
    finally:
        worker.stop()

    assert len(tries) == 1


def test_the_database_is_replaced_by_an_older_copy_while_redis_stays(site, database, tmp_path):
    first = site.servers[0]
    star, early, late = first.new_users(3)
    assert first.follow(early, star) == 201
    data = database.directory / "data"

    def while_stopped(*steps):
        database.stop()
        for step, *args in steps:
            step(*args)
        database.start()
        for server in site.servers:
            server.wait_until_ready()

    while_stopped((database.run, "cp", "-a", data, "older"))
    assert first.follow(late, star) == 201
    first.wait_until_cached(f"/users/{star}/followers")
    assert first.followers(star) == [late, early]

    while_stopped((shutil.rmtree, data), (database.run, "mv", "older", data))
    time.sleep(PROMISED_SECONDS)

    for server in site.servers:
        assert server.followers(star) == [early]
        server.wait_until_cached(f"/users/{star}/followers")
        assert server.followers(star) == [early]
    assert site.differences() == []


@pytest.mark.parametrize(("cut_at", "tries"), [("INSERT", 2), ("COMMIT", 1)])
def test_a_write_that_loses_its_connection_is_never_stored_twice(site, monkeypatch, cut_at, tries):
    dialect, cuts, attempts = site.run(current_database).engine.dialect, [cut_at], []
    execute, commit = dialect.do_execute, dialect.do_commit

    def lose_the_reply(connection, text):
        if cuts and text.startswith(cut_at):
            cuts.pop()
            sockets.cut(connection.fileno())
            connection.cursor().execute("SELECT 1")

    def execute_and_lose(cursor, text, *rest):
        execute(cursor, text, *rest)
        lose_the_reply(cursor.connection, text)

    def commit_and_lose(connection):
        commit(connection)
        lose_the_reply(connection, "COMMIT")

    def append(connection):
        attempts.append(connection)
        connection.run(events.APPEND, type="user.updated", user_id=user, created_at=clock.now())

    [user] = site.servers[0].new_users(1)
    logged = select(func.count()).where(Event.user_id == user)
    before = site.run(sql.scalar, logged)
    monkeypatch.setattr(dialect, "do_execute", execute_and_lose)
    monkeypatch.setattr(dialect, "do_commit", commit_and_lose)

    with pytest.raises(Unavailable) if cut_at == "COMMIT" else nullcontext():
        site.run(write, append)

    assert len(attempts) == tries
    assert site.run(sql.scalar, logged) == before + 1
