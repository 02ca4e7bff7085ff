"""Whatever happens to Redis under load, no request fails and no answer is over 2 s old."""

from contextlib import contextmanager

import pytest

from tests.support import servers
from tests.support.deployment import Deployment, Server
from tests.support.proxy import Proxy
from tests.support.race import PROMISED_SECONDS, Race
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def redis():
    with servers.Redis() as server:
        yield server


@pytest.fixture(scope="module")
def proxies(redis):
    with Proxy(redis.port) as first, Proxy(redis.port) as second:
        yield first, second


@pytest.fixture(scope="module")
def site(proxies, tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('faults')}/follows.db"
    with Deployment(*(Server(database, f"redis://127.0.0.1:{p.port}") for p in proxies)) as made:
        yield made


@contextmanager
def racing(site):
    """Afterwards the promises were kept, and Redis is in use again."""
    with Race(site.servers) as race:
        race.warm_up()
        yield race
        race.watch_past_the_deadline()
        race.warm_up()
    race.assert_kept(stale_seconds=PROMISED_SECONDS)
    assert site.differences() == []


@contextmanager
def configured(redis, **settings):
    settings = {name.replace("_", "-"): value for name, value in settings.items()}
    before = {name: redis.call("CONFIG GET", name)[name] for name in settings}
    try:
        for name, value in settings.items():
            redis.call("CONFIG SET", name, value)
        yield
    finally:
        for name, value in before.items():
            redis.call("CONFIG SET", name, value)


def test_redis_is_frozen(site, redis):
    with racing(site) as race:
        redis.freeze()
        try:
            race.go_on()
            race.change_a_quiet_pair(site.servers[0])
            race.go_on()
        finally:
            redis.thaw()


def test_redis_is_killed_and_each_process_logs_that_once(site, redis):
    def down_and_back():
        return [(s.logged("Redis is unavailable"), s.logged("Redis is back")) for s in site.servers]

    with racing(site) as race:
        wait_until(lambda: all(down == back for down, back in down_and_back()))
        redis.kill()
        try:
            wait_until(lambda: all(down > back for down, back in down_and_back()))
            at_first = down_and_back()
            race.change_a_quiet_pair(site.servers[0])
            race.go_on(seconds=1)
            assert down_and_back() == at_first
        finally:
            redis.start()
    wait_until(lambda: all(down == back for down, back in down_and_back()))


def test_redis_is_emptied_again_and_again(site, redis):
    with racing(site) as race:
        for _ in range(10):
            redis.call("FLUSHALL")
            race.go_on(writes=5, seconds=0.1)
        race.change_a_quiet_pair(site.servers[0])


def test_redis_evicts_keys_at_random(site, redis):
    with racing(site) as race:
        race.change_a_quiet_pair(site.servers[0])
        goal = redis.call("INFO")["evicted_keys"] + 60
        limit = redis.call("INFO")["used_memory"] + 500_000
        with configured(redis, maxmemory_policy="allkeys-random", maxmemory=limit):
            for round_number in range(2000):
                redis.call("SET", f"ballast:{round_number}", "x" * 20_000, "PX", 5000)
                race.go_on(writes=1)
                if redis.call("INFO")["evicted_keys"] > goal:
                    break
            else:
                pytest.fail("Redis evicted too little")


@pytest.mark.parametrize("setting", ["maxmemory", "min_replicas_to_write"])
def test_redis_refuses_writes_but_answers_reads(site, redis, setting):
    with racing(site) as race, configured(redis, **{setting: 1}):
        race.change_a_quiet_pair(site.servers[0])
        race.watch_past_the_deadline()


def test_redis_is_restarted_from_an_old_snapshot(site, redis):
    with racing(site) as race:
        redis.call("SAVE")
        race.change_a_quiet_pair(site.servers[0])
        race.go_on()
        redis.kill()
        redis.start()
        (redis.directory / "dump.rdb").unlink()
        assert redis.call("INFO")["rdb_last_load_keys_loaded"] > 0


@pytest.mark.parametrize("holds_the_lease", [True, False])
def test_one_server_is_cut_off_and_the_other_keeps_using_redis(site, proxies, holds_the_lease):
    with racing(site) as race:
        leader = site.servers.index(wait_until(site.lease_holder))
        index = leader if holds_the_lease else 1 - leader
        cut_off, other = site.servers[index], site.servers[1 - index]
        proxies[index].cut = True
        try:
            _, followee_id = race.change_a_quiet_pair(cut_off)
            race.watch_past_the_deadline()
            other.wait_until_cached(f"/users/{followee_id}/followers")
        finally:
            proxies[index].cut = False
