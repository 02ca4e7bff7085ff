import pytest

from follows.operations import check
from tests.support.deployment import Deployment, Server
from tests.support.race import Race

pytestmark = [pytest.mark.slow, pytest.mark.every_database]


def test_racing_writers_read_their_writes_and_check_finds_nothing(new_database, redis_url):
    servers = [Server(new_database, redis_url, "patient") for _ in range(2)]
    with Deployment(*servers) as site:
        with Race(servers) as race:
            race.warm_up()
            for _ in range(40):
                assert site.run(check.stored_differences, race.runners) == []
                race.go_on(writes=4)
            during = servers[0].run("check")

        race.assert_kept()
        assert during.endswith("Checked Redis.\nNo differences.")
        assert site.differences() == []
        assert not any(server.logged("WARNING") or server.logged("ERROR") for server in servers)


def test_the_same_holds_without_redis(new_database):
    servers = [Server(new_database, "") for _ in range(2)]
    with Deployment(*servers) as site:
        with Race(servers) as race:
            race.go_on(writes=150)

        race.assert_kept()
        assert site.differences() == []
