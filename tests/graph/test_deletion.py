import pytest
from sqlalchemy import select

from follows.common import clock
from follows.db.connection import sql
from follows.db.models import Base
from follows.store import jobs

pytestmark = pytest.mark.every_database


@pytest.mark.every_cache
def test_edges_and_notices_go_and_neighbours_counts_drop(site, alice, bob, carol):
    shy = site.person("Shy", private=True)
    site.connect([(alice, bob), (bob, alice), (alice, shy)])
    carol.block(alice)
    assert bob.list("mutuals") == [1]

    assert alice.delete(alice.url).status_code == 204

    assert bob.counts() == (0, 0)
    assert bob.list("activity") == shy.list("requests") == carol.list("blocks") == []
    assert (bob.get("/users/1").status_code, alice.get("/settings").status_code) == (404, 401)
    assert site.differences() == []


def test_no_personal_data_stays_once_the_handle_is_released(site, bob, pass_time):
    gone = site.person("Xavier", bio="Xavier's bio", external_id="xavier-7")
    bob.report(gone)
    gone.report(bob, comment="Write to me, Xavier")

    gone.delete(gone.url)
    pass_time(31 * clock.DAY)
    site.catch_up()

    everything = [site.run(sql.rows, select(table)) for table in Base.metadata.sorted_tables]
    assert "bob" in str(everything)
    assert "xavier" not in str(everything).lower()


def test_the_id_is_never_reused(site, carol):
    carol.delete(carol.url)

    assert site.service.post("/users", {"name": "New"}).json["id"] == 4
    assert site.service.post("/users", {"name": "New", "id": 3}).status_code == 422


def test_a_large_account_is_gone_at_once_and_its_edges_by_a_job(site, alice, monkeypatch):
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 2)
    fan = site.fans(alice, 3)[0]

    reply = alice.delete(alice.url)

    assert reply.status_code == 202
    assert site.visitor.read(f"/users/{fan}/following")["items"] == [{"id": 1, "unavailable": True}]
    site.catch_up()
    assert site.visitor.read(reply.headers["Location"])["finished"]
    assert site.visitor.read(f"/users/{fan}/following")["count"] == 0
