"""SIGKILL loses no acknowledged write, and another process takes over."""

import pytest

from follows.graph import settling
from follows.store import jobs
from tests.support.altered_follows import DOOMED_USER_ID
from tests.support.deployment import NO_ANSWER, Deployment, Server
from tests.support.race import PROMISED_SECONDS, Race
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.mark.every_database
def test_the_server_with_the_lease_is_killed_under_load(new_database, redis_url):
    servers = [Server(new_database, redis_url) for _ in range(2)]
    with Deployment(*servers) as site:
        with Race(servers) as race:
            race.warm_up()
            victim = wait_until(site.lease_holder)
            [survivor] = set(servers) - {victim}
            race.change_a_quiet_pair(victim)

            victim.kill()
            race.servers = [survivor]

            race.watch_past_the_deadline()
            wait_until(lambda: site.lease_holder() is survivor, what="the lease to pass on")
            race.warm_up()

        race.assert_kept(stale_seconds=PROMISED_SECONDS, failures=[NO_ANSWER])
        assert site.differences() == []


@pytest.mark.parametrize("holds_the_lease", [True, False])
def test_a_server_dies_between_its_commit_and_redis(new_database, redis_url, holds_the_lease):
    survivor = Server(new_database, redis_url, "patient")
    victim = Server(new_database, redis_url, "patient", "dies_after_commit")
    first, second = (victim, survivor) if holds_the_lease else (survivor, victim)
    with Deployment(first) as site:
        wait_until(site.lease_holder)
        site.add(second)
        survivor.call("POST", "/users", {"name": "Doomed", "id": DOOMED_USER_ID})
        [fan] = survivor.new_users(1)
        with Race([survivor]) as race:
            survivor.wait_until_cached(f"/users/{DOOMED_USER_ID}/followers")

            assert victim.follow(fan, DOOMED_USER_ID) == NO_ANSWER

            race.go_on(seconds=PROMISED_SECONDS)
            assert survivor.followers(DOOMED_USER_ID) == [fan]
            survivor.wait_until_cached(f"/users/{DOOMED_USER_ID}/followers")
            assert survivor.followers(DOOMED_USER_ID) == [fan]

        race.assert_kept()
        assert site.differences() == []


def test_a_job_whose_process_was_killed_is_finished_by_another(new_database, redis_url):
    victim = Server(new_database, redis_url, "dies_in_a_job")
    with Deployment(victim) as site:
        star, *fans = victim.new_users(4)
        for fan in fans:
            assert victim.follow(star, fan) == victim.follow(fan, star) == 201

        victim.call("DELETE", f"/users/{star}")
        victim.process.wait(30)
        [job] = site.run(jobs.unfinished)
        assert (job.kind, job.done, job.total) == (settling.SETTLE.name, 3, 6)

        survivor = site.add(Server(new_database, redis_url))
        wait_until(lambda: not site.run(jobs.unfinished), what="the job")

        for fan in fans:
            stats = survivor.read(f"/users/{fan}/stats")
            assert stats["followers_count"] == stats["following_count"] == 0
        assert site.differences() == []
