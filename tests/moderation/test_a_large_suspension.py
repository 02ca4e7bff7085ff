import pytest

from follows.accounts import keys
from follows.db import audit
from follows.transfer.importing import load_graph
from tests.support.clients import REASON
from tests.support.deployment import Server
from tests.support.servers import wait_until

FANS = list(range(2, 100_002))


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path}/follows.db"


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["absent"])
def test_it_survives_a_kill_and_a_lift_that_comes_before_it_has_finished(site, database_url):
    site.run(load_graph, ((fan, 1) for fan in FANS))
    with Server(database_url, "") as server:
        server.key = site.run(keys.create_service, audit.COMMAND_LINE, "tests")[1]
        job = server.call("POST", "/admin/users/1/suspension", REASON).body["url"]
        wait_until(lambda: server.read(job)["done"] > 2000, 120)

        server.kill()
        at_the_kill = site.visitor.read(job)
        assert not at_the_kill["finished"]
        server.start()
        wait_until(lambda: server.read(job)["done"] > at_the_kill["done"] + 2000, 120)
        assert server.call("GET", "/users/1").status == 404

        assert not server.read(job)["finished"]
        lift = server.call("DELETE", "/admin/users/1/suspension", REASON).body["url"]
        wait_until(lambda: server.read(job)["finished"] and server.read(lift)["finished"], 240)
        server.run("check")

    pages = site.visitor.walk("/users/1/followers/ids")
    assert [fan for page in pages for fan in page["ids"]] == FANS[::-1]
