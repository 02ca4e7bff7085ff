import logging
import time

import pytest

from follows.cache import client, nodes
from follows.cache.client import Client
from follows.common.logs import log
from follows.store import reads
from follows.worker import lease
from tests.support.proxy import Proxy
from tests.support.rig import be_patient, rigged
from tests.support.servers import wait_until

# What a busy machine may add to the promised 0.3 s.
SLACK_SECONDS = 0.15


@pytest.fixture
def proxy(redis):
    with Proxy(redis.port) as relay:
        yield relay


@pytest.fixture
def behind_proxy(site, proxy):
    with rigged(site.app, f"redis://127.0.0.1:{proxy.port}") as rig:
        yield rig


@pytest.fixture
def waits(monkeypatch):
    """How long each call to Redis took."""
    seconds, call_each = [], Client.call_each

    def timed(*args):
        started = time.monotonic()
        answers = call_each(*args)
        seconds.append(time.monotonic() - started)
        return answers

    monkeypatch.setattr(Client, "call_each", timed)
    return seconds


@pytest.fixture
def messages(caplog):
    caplog.set_level(logging.INFO, log.name)
    return lambda: [message.partition(":")[0] for message in caplog.messages]


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("delay", [0.03, 0.09, None], ids=["slow", "very slow", "silent"])
def test_no_request_waits_for_redis_longer_than_promised(behind_proxy, proxy, waits, delay):
    rig, fans = behind_proxy, behind_proxy.site.crowd(30)
    requests = [
        ("GET", "/users/1/followers"),
        ("GET", "/users/2/is-following/3"),
        ("POST", "/users/4/follow", {"followee_id": 1}),
        ("POST", "/users/1/follow/batch", {"follow": fans}),
        ("GET", "/users/1/following"),
        ("DELETE", "/users/1"),
    ]
    for request in requests:
        proxy.cut, proxy.delay = False, 0
        # Whatever rest the last request earned, this one must meet the fault itself.
        time.sleep(client.REST_SECONDS)
        rig.keep_up()
        proxy.cut, proxy.delay = delay is None, delay or 0
        waits.clear()

        assert rig.site.service.open(*request).status_code < 300
        assert 0.02 < sum(waits) < 0.3 + SLACK_SECONDS, request


def test_a_request_stops_reading_from_a_slow_redis(behind_proxy, proxy, waits):
    waits.clear()
    proxy.delay = 0.03

    found = behind_proxy.run(lambda: [reads.active_profile(1).id for _ in range(20)])

    assert found == [1] * 20
    assert len(waits) <= 3 or behind_proxy.client.outage.ongoing


def test_requests_leave_a_redis_alone_that_is_slow_time_after_time(behind_proxy, proxy, waits):
    proxy.delay = 0.05
    for _ in range(3):
        behind_proxy.run(reads.active_profile, 1)
    waits.clear()

    for _ in range(5):
        behind_proxy.run(reads.active_profile, 1)

    assert sum(waits) < 5 * proxy.delay


def test_after_a_timeout_the_next_calls_fail_without_waiting(behind_proxy, proxy, monkeypatch):
    monkeypatch.setattr(client, "REST_SECONDS", 60)
    proxy.cut = True
    assert behind_proxy.marker() is None

    proxy.cut = False

    assert behind_proxy.marker() is None


def test_a_flushed_script_cache_is_no_fault(rig, redis):
    redis.call("SCRIPT", "FLUSH")

    rig.warm(1)

    assert not rig.client.outage.ongoing


@pytest.mark.parametrize(
    ("setting", "refusing", "normal"), [("maxmemory", 1, 0), ("min-replicas-to-write", 1, 0)]
)
def test_a_redis_that_refuses_writes_is_one_outage_and_its_marker_stands_still(
    site, own_redis, monkeypatch, messages, setting, refusing, normal
):
    be_patient(monkeypatch)
    monkeypatch.setattr(client, "REST_SECONDS", 0)
    monkeypatch.setattr(client, "QUIET_SECONDS", 0)
    with rigged(site.app, own_redis.url) as rig:
        rig.warm(1)
        last_pass = rig.marker().last_pass
        own_redis.call("CONFIG", "SET", setting, refusing)
        for fan in (2, 3, 4):
            with rig.holding_back_writes():
                rig.follow(fan, 1)
            rig.keep_up()
        own_redis.call("CONFIG", "SET", setting, normal)

        assert rig.marker().last_pass == last_pass
        assert not rig.run(lease.current).reaches_redis
        rig.warm(1)
        assert messages() == ["Redis is unavailable", "Redis is back"]


@pytest.mark.slow
def test_a_flickering_redis_is_logged_as_one_outage(behind_proxy, proxy, messages, monkeypatch):
    monkeypatch.setattr(client, "REST_SECONDS", 0)
    monkeypatch.setattr(client, "QUIET_SECONDS", 60)
    monkeypatch.setattr(nodes, "TIMEOUT_SECONDS", 0.2)
    for proxy.cut in (True, False) * 3:
        behind_proxy.keep_up()

    monkeypatch.setattr(client, "QUIET_SECONDS", 0)
    wait_until(lambda: behind_proxy.keep_up() or not behind_proxy.client.outage.ongoing)

    assert messages() == ["Redis is unavailable", "Redis is back"]


def test_an_idle_connection_that_redis_has_closed_is_no_fault(site, own_redis, monkeypatch):
    be_patient(monkeypatch)
    with rigged(site.app, own_redis.url) as rig:
        assert own_redis.call("CLIENT", "KILL", "TYPE", "normal")

        rig.warm(1)

        assert not rig.client.outage.ongoing


def test_the_log_names_time_to_a_user_who_may_not_call_it(site, own_redis, caplog):
    own_redis.call("ACL", "SETUSER", "ivy", "on", ">pw", "~*", "+@read", "+@write", "+@scripting")

    with rigged(site.app, own_redis.url.replace("//", "//ivy:pw@")) as rig:
        rig.follow(2, 1)

        assert rig.followers(1) == [2]
    assert "Follows needs the command TIME" in caplog.text
