"""A pooler, a network that loses connections, and a primary that moves."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import select

from follows.cli.context import opened_site
from follows.db.connection import sql, write
from follows.db.models import db
from follows.factory import create_app
from follows.settings import Settings
from tests.support import servers
from tests.support.hosted import PgBouncer
from tests.support.proxy import Proxy
from tests.support.rig import be_patient
from tests.support.running import HANGS_SECONDS, Running, in_background
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

RECOVERY_SECONDS = 15


@pytest.fixture(autouse=True)
def _patient_with_redis(monkeypatch):
    be_patient(monkeypatch)


@pytest.fixture
def pooler(postgresql_server):
    with PgBouncer(postgresql_server.port) as server:
        yield server


def new_name(server):
    name = f"t{secrets.token_hex(4)}"
    server.create_database(name)
    return name


@pytest.fixture(params=["mariadb", "postgresql", "pgbouncer"])
def relayed(request):
    """A relay, and the URL of a new database behind it."""
    pooled = request.param == "pgbouncer"
    server = request.getfixturevalue("postgresql_server" if pooled else f"{request.param}_server")
    front = request.getfixturevalue("pooler") if pooled else server
    with Proxy(front.port) as relay:
        yield relay, front.url(new_name(server)).replace(f":{front.port}/", f":{relay.port}/")


def test_a_site_is_migrated_and_served_through_pgbouncer(postgresql_server, pooler, tmp_path):
    def start(_):
        with create_app(Settings(tmp_path, url, "")).app_context():
            db.engine.dispose()

    def follow_and_read(fan):
        return site.follow(fan, star), fan in site.followers(star)

    url = pooler.url(new_name(postgresql_server))
    start(0)
    assert postgresql_server.execute("SELECT FROM pg_locks WHERE locktype = 'advisory'") == []
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(start, range(4)))
        with Running(tmp_path, url) as site:
            star, *fans = site.new_users(25)

            assert set(threads.map(follow_and_read, fans)) == {(201, True)}

            assert site.read(f"/users/{star}/stats")["followers_count"] == len(fans)
            wait_until(site.is_ready)

    # The pooler lends these connections to other programs too.
    with closing(psycopg.connect(url, autocommit=True, prepare_threshold=None)) as other:
        for _ in range(3):
            left = "SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_settings"
            left += " WHERE source = 'session' AND name !~ 'application_name|client_encoding'"
            assert other.execute(left).fetchall() == []


def test_connections_that_a_nat_forgot_are_replaced(relayed, tmp_path, caplog):
    relay, url = relayed
    with Running(tmp_path, url) as site:
        star, fan = site.new_users(2)
        wait_until(site.is_ready)

        with site.worker_at_rest():
            relay.forget_connections()
        started = time.monotonic()

        assert site.followers(star) == []
        assert site.follow(fan, star) == 201
        assert time.monotonic() - started < RECOVERY_SECONDS
        wait_until(site.is_ready, what="the worker")
        assert "died without a word" in caplog.text


def test_a_worker_that_waits_on_a_forgotten_connection_still_stops(relayed, tmp_path):
    relay, url = relayed
    with Running(tmp_path, url) as site:
        wait_until(site.is_ready)
        with site.worker_at_rest():
            relay.forget_connections()
        # Long enough for its next pass to begin, and too short for the watchdog to step in.
        time.sleep(0.4)

        in_background(site.worker.stop).result(RECOVERY_SECONDS)


def test_a_command_outlives_a_connection_that_a_nat_forgot(postgresql_server, monkeypatch):
    def read_twice():
        with opened_site("create"):
            first = sql.scalar(select(1))
            relay.forget_connections()
            second = sql.scalar(select(2))
            db.engine.dispose()
            return first, second

    with Proxy(postgresql_server.port) as relay:
        url = postgresql_server.url(new_name(postgresql_server))
        url = url.replace(f":{postgresql_server.port}/", f":{relay.port}/")
        monkeypatch.setenv("DATABASE_URL", url)
        monkeypatch.setenv("REDIS_URL", "")

        assert in_background(read_twice).result(HANGS_SECONDS) == (1, 2)


def test_a_slow_statement_is_not_taken_for_a_lost_one(relayed, tmp_path):
    def sleep(connection):
        tries.append(connection)
        connection.execute(f"SELECT {'pg_' * (connection.dialect != 'mysql')}sleep(3.2)")

    tries = []
    with Running(tmp_path, relayed[1]) as site:
        site.run(write, sleep)

    assert len(tries) == 1


def test_the_cache_stays_warm_when_connections_are_closed(relayed, redis_server, tmp_path):
    relay, url = relayed
    with Running(tmp_path, url, redis_server.url) as site:
        [user] = site.new_users(1)
        site.wait_for_passes()
        epoch = site.marker().epoch

        for path in ("/events", f"/users/{user}/blocks", "/readyz"):
            # Between two passes of the worker, as a server closes only idle connections.
            with site.worker_at_rest():
                relay.close_connections()
                site.read(path)
            site.wait_for_passes()

        assert site.marker().epoch == epoch


def make_read_only(server):
    if isinstance(server, servers.MariaDB):
        server.execute("SET GLOBAL read_only = 1")
    else:
        server.execute("ALTER SYSTEM SET default_transaction_read_only = on")
        server.execute("SELECT pg_reload_conf()")


@pytest.mark.parametrize(
    "old",
    [lambda: servers.MariaDB("--debug-no-sync"), lambda: servers.PostgreSQL("--fsync=off")],
    ids=["mariadb", "postgresql"],
)
def test_the_address_moves_to_a_new_primary_and_the_old_one_turns_read_only(
    old, redis_server, tmp_path, monkeypatch
):
    old, new = old(), old()
    new.prepare = lambda: new.run("cp", "-a", old.directory / "data", "data")
    with old, Proxy(old.port) as relay, ExitStack() as later:
        url = old.create_database("follows").replace(f":{old.port}/", f":{relay.port}/")
        if isinstance(old, servers.MariaDB):
            # The administrator may write to a read-only server.
            old.execute("CREATE USER app@localhost")
            old.execute("GRANT ALL ON follows.* TO app@localhost")
            url = url.replace("root@", "app@")
        with Running(tmp_path, url, redis_server.url) as site:
            star, early, lost, late = site.new_users(4)
            assert site.follow(early, star) == 201
            site.wait_for_passes()
            old.stop()
            later.enter_context(new)
            old.start()
            wait_until(site.is_ready)
            # The new primary is behind, and never gets this one.
            assert site.follow(lost, star) == 201
            site.wait_for_passes()
            assert site.followers(star) == [lost, early]

            make_read_only(old)
            wait_until(lambda: site.call("GET", "/readyz").status_code == 503, RECOVERY_SECONDS)
            assert site.follow(late, star) == 503
            assert site.followers(star) == [lost, early]
            assert "follows_database_writable 0.0" in site.call("GET", "/metrics").text

            monkeypatch.setattr("follows.db.database.REFUSAL_SECONDS", 0)
            site.add_user()
            relay.target_port = new.port

            assert site.follow(late, star) == 201
            wait_until(site.is_ready, RECOVERY_SECONDS, "the site to be ready")
            site.wait_for_passes()
            assert site.followers(star) == [late, early]


def test_a_server_that_changes_behind_pgbouncer_makes_the_cache_cold(
    postgresql_server, redis_server, tmp_path
):
    """No connection of the site's breaks, and the new database ends just where the log does."""
    name = new_name(postgresql_server)
    with (
        PgBouncer(postgresql_server.port) as pooler,
        Running(tmp_path, pooler.url(name), redis_server.url) as site,
    ):
        star, fan = site.new_users(2)
        site.wait_for_passes()

        with site.worker_at_rest():
            with pooler.paused():
                postgresql_server.execute(f"CREATE DATABASE {name}_older TEMPLATE {name}")
            assert site.follow(fan, star) == 201
            assert site.followers(star) == [fan]
            with pooler.paused():
                postgresql_server.execute(f"DROP DATABASE {name} WITH (FORCE)")
                postgresql_server.execute(f"ALTER DATABASE {name}_older RENAME TO {name}")
        site.wait_for_passes()

        assert site.followers(star) == []
