"""The shapes and limits of /visible and /alerts. test_who_sees_whom.py has the rule."""

from contextlib import closing

import pytest
from sqlalchemy import insert, select

from follows.accounts import keys
from follows.db import audit
from follows.db.connection import Connection, current_database, write
from follows.db.models import Bell, Follow
from follows.graph import alerts
from follows.transfer.importing import load_graph
from tests.support.clients import Client, refusal


def visible(site, query):
    return [tuple(item.values()) for item in site.service.read(f"/visible?{query}")["items"]]


def ring_all_bells():
    follows = select(Follow.id, Follow.follower_id, Follow.followee_id)
    write(
        lambda tx: tx.run(insert(Bell).from_select(["id", "follower_id", "followee_id"], follows))
    )


def test_there_is_an_item_for_each_id_in_the_order_given(site, alice, bob, carol):
    site.person("Dee", external_id="a,b")
    alice.mute(bob)
    site.service.delete(carol.url)

    assert visible(site, f"ids=3,2,1,99,2,ext:new,{2**70}&id=ext:a,b&reader=1") == [
        (3, None, False, False),
        (2, None, True, False),
        (1, None, True, True),
        (99, None, True, True),
        (2, None, True, False),
        (None, "new", True, True),
        (None, None, True, True),
        (4, "a,b", True, True),
    ]


def test_a_reader_who_is_not_there_is_a_visitor(site, alice, bob):
    alice.follow(bob)
    bob.edit(private=True)

    assert visible(site, "ids=2&reader=1") == [(2, None, True, True)]
    for reader in ("", "&reader=99", "&reader=-1", "&reader=ext:new"):
        assert visible(site, f"ids=2{reader}") == [(2, None, False, False)]


def test_a_call_names_up_to_a_thousand(site, cast, statements):
    ids = ",".join(f"ext:{n}" for n in range(1000))

    assert len(statements.run_by(site.service, f"GET /visible?reader=1&ids={ids}")) <= 4
    assert visible(site, "ids=") == []
    assert refusal(site.service.get(f"/visible?ids={ids},1")) == (422, "invalid")
    assert refusal(site.service.get(f"/visible?ids={ids}&id=1")) == (422, "too-many")
    assert refusal(site.service.get("/visible")) == (422, "required")


def test_a_key_for_external_ids_takes_no_bare_number(site):
    site.person("Ivy", external_id="7")
    client = Client(
        site, site.run(keys.create_service, audit.COMMAND_LINE, "x", external_ids=True)[1]
    )

    for path in ("/visible?ids=7", "/visible?ids=ext:7&reader=7", "/users/ext:7/alerts?topics=7"):
        assert refusal(client.get(path)) == (422, "external-id-expected")


def test_alerts_are_paged_and_counted_up_to_a_bound(site, alice, monkeypatch):
    fans = site.fans(alice, 5)
    site.run(ring_all_bells)

    def page(query):
        reply = site.service.read(f"/users/1/alerts?{query}")
        return reply["ids"], reply["count"]

    assert page("") == (fans[::-1], 5)
    assert page("order=oldest&limit=2&offset=1") == (fans[1:3], 5)
    assert page(f"order=oldest&cursor={fans[2]}") == (fans[3:], 5)
    monkeypatch.setattr(alerts, "MOST_COUNTED", 4)
    assert page("limit=2") == ([fans[4], fans[3]], None)


def steps_of(text, params):
    """How many instructions SQLite runs for a statement, which is its cost without the clock."""
    steps = []
    with (
        closing(Connection(current_database())) as connection,
        connection.driver_cursor() as cursor,
    ):
        cursor.connection.set_progress_handler(lambda: steps.append(1), 1)
        cursor.execute(text, params).fetchall()
        cursor.connection.set_progress_handler(None, 1)
    return len(steps)


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["absent"])
def test_a_page_of_alerts_costs_the_same_for_fifty_times_the_followers(
    site, statements, database_url, monkeypatch
):
    if not database_url.startswith("sqlite"):
        pytest.skip("Only SQLite counts its steps")
    monkeypatch.setattr(alerts, "MOST_COUNTED", 20)
    sizes = {1: 50, 2: 50, 3: 2500, 4: 2500}
    site.run(load_graph, [(10 + n, one) for one, size in sizes.items() for n in range(size)])
    site.run(ring_all_bells)
    site.service.read("/users/1/alerts")

    small, large, deep = (
        statements.run_by(site.service, f"GET /users/{path}&limit=10")
        for path in ("1/alerts?topics=2", "3/alerts?topics=4", "3/alerts?topics=4&cursor=40")
    )
    costs = [sum(site.run(steps_of, *one) for one in its) for its in (small, large, deep)]

    assert len(small) == len(large) == len(deep)
    assert max(costs) < 1.1 * min(costs)
