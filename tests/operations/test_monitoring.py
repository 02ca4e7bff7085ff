"""Health checks, metrics and logs."""

import os
import signal

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from follows.common import clock
from tests.operations.live import Api, descendants, use_link
from tests.support import servers
from tests.support.processes import Served
from tests.support.servers import wait_until


def total(reply, name, **labels):
    assert reply.status_code == 200, reply.text
    return sum(
        sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
        if sample.name == f"follows_{name}" and labels.items() <= sample.labels.items()
    )


def test_metrics_are_for_services_only(site, admin):
    assert site.visitor.get("/metrics").status_code == 401
    assert admin.get("/metrics").status_code == 403
    assert site.service.get("/metrics").status_code == 200


@pytest.mark.parametrize("cache", ["absent"])
def test_worker_lag_is_the_age_of_the_oldest_event_that_waits(site, alice, bob, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    site.keep_up()
    alice.follow(bob)
    now += 90

    stalled = site.service.get("/metrics")
    site.keep_up()
    caught_up = site.service.get("/metrics")

    assert [total(reply, "worker_lag_seconds") for reply in (stalled, caught_up)] == [90, 0]
    assert [total(reply, "worker_running") for reply in (stalled, caught_up)] == [0, 1]


@pytest.mark.parametrize(("cache", "redis"), [("warm", "up"), ("down", "down"), ("absent", "off")])
def test_the_site_is_ready_whatever_redis_does(site, redis):
    assert site.visitor.read("/readyz")["redis"] == redis


@pytest.mark.slow
def test_metrics_are_summed_over_the_workers_even_those_that_died():
    with servers.Redis() as redis, Served(env={"REDIS_URL": redis.url}) as server:
        api = Api(server.url, server.run("key", "create", "prometheus"))
        stats = f"/users/{api.new_user()}/stats"
        wait_until(lambda: api.get(stats) and total(api.get("/metrics"), "cache_hits_total"))
        assert total(api.get("/metrics"), "cache_misses_total") > 0

        # Each has a connection of its own, and so one of the two workers at random.
        for _ in range(40):
            api.get("/healthz")
        api.get("/users/99/stats")

        def assert_all_are_counted():
            for scrape in (api.get("/metrics") for _ in range(10)):
                alive = {"endpoint": "operations.alive"}
                assert total(scrape, "requests_total", **alive, status="200") == 40
                assert total(scrape, "request_seconds_bucket", **alive, le="+Inf") == 40
                assert total(scrape, "request_seconds_sum", **alive) > 0
                assert total(scrape, "requests_total", status="404") == 1
                assert total(scrape, "cache_hits_total") > 0

        assert_all_are_counted()
        victim, _ = workers = descendants(server.process.pid).keys()
        os.kill(victim, signal.SIGKILL)
        wait_until(lambda: descendants(server.process.pid).keys() - workers, what="a new worker")
        assert_all_are_counted()

        errors = total(api.get("/metrics"), "redis_errors_total")
        redis.stop()
        assert api.get(stats).status_code == 200
        assert total(api.get("/metrics"), "redis_errors_total") > errors
        assert "follows_redis_up 0.0" in api.get("/metrics").text


@pytest.mark.slow
def test_without_its_database_the_site_is_alive_but_not_ready_and_logs_no_password():
    with servers.PostgreSQL("-c", "fsync=off") as database:
        url = database.create_database("follows").replace("postgres@", "postgres:hunter2@")
        with Served("--open-api", env={"DATABASE_URL": url}, workers=1) as server:
            api = Api(server.url)
            database.stop()

            assert api.get("/healthz").status_code == 200
            assert [api.get("/readyz").status_code for _ in range(20)] == [503] * 20

            database.start()
            wait_until(lambda: api.get("/readyz").status_code == 200, what="the database")
            assert api.new_user() == 1
            assert "The database is unavailable" in server.output
            assert "The database is back" in server.output
            assert "hunter2" not in server.output
            assert "Traceback" not in server.output


@pytest.mark.slow
def test_logs_hold_no_key_link_or_password(redis_server):
    wrong_password = redis_server.url.replace("//", "//stranger:redis-password@")
    with Served(env={"FOLLOWS_ACCESS_LOG": "true", "REDIS_URL": wrong_password}) as server:
        key = server.run("key", "create", "tests")
        link = server.run("user", "first-admin")
        token = link.rpartition("/")[2]
        api = Api(server.url, key)
        api.get(f"/users?q={key}")
        Api(server.url, key + "x").get("/events")
        for mangled in (f"{link}/", link.replace("/links/", "//links/"), link.replace("li", "Li")):
            requests.get(mangled, timeout=30)
        with use_link(link, name="Ada", password="first password") as session:
            csrf_token = session.get(f"{server.url}/sign-in").json()["csrf_token"]
            form = {"handle": "ada", "password": "wrong password", "csrf_token": csrf_token}
            assert session.post(f"{server.url}/sign-in", data=form).status_code == 401
            cookies = session.cookies.values()
        requests.get(f"{server.url}/healthz", headers={"X-Request-ID": "abc-1"}, timeout=30)
        server.stop()
        log = server.output

    assert "POST '/links/...' 200" in log
    assert "POST '/sign-in' 401" in log
    assert "abc-1] GET '/healthz' 200" in log
    assert "Redis is unavailable" in log
    passwords = ["first password", "wrong password", "redis-password"]
    assert not [text for text in (key, token, csrf_token, *cookies, *passwords) if text in log]
