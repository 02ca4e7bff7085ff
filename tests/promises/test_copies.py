"""A staging copy of the database that is given production's Redis, and its webhooks."""

import secrets
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import make_url, update

from follows.cache import inspection
from follows.db import audit
from follows.db.connection import write
from follows.db.models import SiteState
from follows.operations import check
from follows.webhooks import deliveries, endpoints, standing
from tests.operations.test_restore import dump, load
from tests.support import programs, servers
from tests.support.hosted import PgBouncer
from tests.support.proxy import Proxy
from tests.support.receiver import Receiver
from tests.support.running import Running, in_background
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def copy(engine, tmp_path, request):
    """Copies a database that is in use, to a new one or over another. Returns the copy's URL."""

    def make(source, target=None):
        name = f"t{secrets.token_hex(4)}"
        if engine == "sqlite":
            target = target or f"sqlite:///{tmp_path}/{name}.db"
            paths = (make_url(url).database for url in (source, target))
            reading, writing = map(sqlite3.connect, paths)
            with closing(reading), closing(writing):
                reading.backup(writing)
            return target
        target = target or request.getfixturevalue(f"{engine}_server").create_database(name)
        dump(engine, source, tmp_path / name)
        load(engine, target, tmp_path / name)
        return target

    return make


def wait_until_cached(site, user_id):
    def is_cached():
        site.followers(user_id)
        with site.app.app_context():
            return any(cached.lists for cached in inspection.believed(site.cache, [user_id]))

    wait_until(is_cached, what="the list to be cached")


def churn(site, star, fans):
    """Both sites go through the same versions of the star, with other fans."""
    for _ in range(8):
        for count, fan in enumerate(fans, 1):
            assert site.follow(fan, star) == 201
            assert site.followers(star) == fans[:count][::-1]
        for fan in fans:
            assert site.call("DELETE", f"/users/{fan}/follow/{star}").status_code == 204
        assert site.followers(star) == []


def serve_different_changes(production, staging, star, fans):
    for site in (production, staging):
        wait_until_cached(site, star)
    other = in_background(churn, staging, star, fans[2:])
    churn(production, star, fans[:2])
    other.result(60)
    assert production.run(check.cache_differences) == staging.run(check.cache_differences) == []


@pytest.mark.every_database
def test_a_copy_and_its_original_never_answer_from_each_others_entries(
    new_database, copy, redis_url, tmp_path
):
    with Running(tmp_path, new_database, redis_url) as production:
        star, *fans = production.new_users(5)
        wait_until_cached(production, star)
        epoch = production.marker().epoch

        with Running(tmp_path, copy(new_database), redis_url) as staging:
            serve_different_changes(production, staging, star, fans)

        assert production.marker().epoch == epoch


def test_nor_when_the_copy_is_made_anew_while_both_run(new_database, copy, redis_url, tmp_path):
    with Running(tmp_path, new_database, redis_url) as production:
        star, *fans = production.new_users(5)
        with Running(tmp_path, copy(new_database), redis_url) as staging:
            staging.key = production.key
            earlier = staging.cache.client.namespace

            copy(new_database, staging.settings.database_url)

            wait_until(lambda: staging.cache.client.namespace not in (earlier, None))
            serve_different_changes(production, staging, star, fans)


class Replica(servers.PostgreSQL):
    def __init__(self, primary):
        super().__init__("-c", "fsync=off")
        self.primary = primary

    def prepare(self):
        options = ["--no-sync", "--checkpoint=fast", "--write-recovery-conf", "--pgdata=data"]
        self.run(programs.require("pg_basebackup"), *options, "-d", self.primary.url("postgres"))


def test_nor_when_it_is_a_template_or_a_promoted_replica(redis_url, tmp_path):
    with servers.PostgreSQL("-c", "fsync=off") as primary:
        with Running(tmp_path, primary.create_database("follows"), redis_url) as production:
            star, *fans = production.new_users(5)
        primary.execute("CREATE DATABASE staging TEMPLATE follows")

        with production, Replica(primary) as replica:
            replica.execute("SELECT pg_promote()")
            for url in (primary.url("staging"), replica.url("follows")):
                with Running(tmp_path, url, redis_url) as staging:
                    serve_different_changes(production, staging, star, fans)


@pytest.mark.every_database
def test_two_servers_of_one_site_share_their_cache_under_other_urls(
    new_database, redis_url, tmp_path
):
    url = make_url(new_database)
    go_between = PgBouncer if url.get_backend_name() == "postgresql" else Proxy
    with Running(tmp_path, new_database, redis_url) as one, go_between(url.port or 0) as proxy:
        (tmp_path / "link").symlink_to(tmp_path)
        other_way = (
            url.set(port=proxy.port)
            if url.port
            else url.set(database=f"{tmp_path}/link/follows.db")
        )
        star, fan = one.new_users(2)
        with Running(tmp_path, other_way.render_as_string(False), redis_url) as two:
            wait_until_cached(one, star)
            assert two.marker().epoch == one.marker().epoch

            with one.worker_at_rest(), two.worker_at_rest():
                two.follow(fan, star)
                assert one.followers(star) == [fan]


def test_a_process_with_no_worker_follows_the_site_to_a_new_namespace(
    new_database, redis_url, tmp_path
):
    with Running(tmp_path, new_database, redis_url) as server:
        star, fan = server.new_users(2)
        with Running(tmp_path, new_database, redis_url) as script, script.worker_at_rest():
            earlier = server.cache.client.namespace
            server.run(
                write, lambda db: db.run(update(SiteState).values(cache_locations="elsewhere"))
            )
            wait_until(lambda: server.cache.client.namespace not in (earlier, None))
            wait_until_cached(server, star)

            with server.worker_at_rest():
                script.follow(fan, star)
                assert server.followers(star) == [fan]


def at(address, folder, database_url):
    site = Running(folder, database_url)
    site.settings = replace(
        site.settings, public_url=address, allowed_hosts=frozenset({"localhost"})
    )
    return site


@pytest.mark.parametrize(
    ("original", "address"),
    [("http://production.test", "http://staging.test"), ("http://production.test", ""), ("", "")],
)
def test_a_copy_sends_nothing_until_it_is_resumed(new_database, copy, tmp_path, original, address):
    with Receiver() as receiver:
        with at(original, tmp_path, new_database) as production:
            webhook, receiver.secret = production.run(endpoints.add, receiver.url)
            production.run(deliveries.due)
            copied = copy(new_database)

        with at(address, tmp_path, copied) as staging:
            users = staging.new_users(1)
            wait_until(lambda: staging.run(standing.of_all)[0].paused_because == "copy")
            assert receiver.tries == []

            staging.run(endpoints.resume, audit.COMMAND_LINE, webhook)

            assert [event["user_id"] for event in receiver.wait_for_events(1)] == users


def test_a_site_that_moves_under_its_own_address_goes_on_sending(new_database, copy, tmp_path):
    with Receiver() as receiver:
        with at("http://production.test", tmp_path, new_database) as before:
            _, receiver.secret = before.run(endpoints.add, receiver.url)

        with at("http://production.test", tmp_path, copy(new_database)) as after:
            users = after.new_users(1)

            assert [event["user_id"] for event in receiver.wait_for_events(1)] == users


@pytest.mark.every_database
def test_a_site_with_no_public_address_is_known_by_its_database(new_database, copy, tmp_path):
    with at("", tmp_path, new_database) as before:
        before.run(endpoints.add, "http://127.0.0.1/hook", ["mute.created"])
        before.run(deliveries.due)
        snapshot = copy(new_database)

    for url, paused_because in ((new_database, None), (snapshot, "copy")):
        with at("", tmp_path, url) as site:
            site.run(deliveries.due)
            assert site.run(standing.of_all)[0].paused_because == paused_because
