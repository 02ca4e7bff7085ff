import pytest

from follows.common import clock
from tests.support.clients import refusal

pytestmark = pytest.mark.every_database


def follow_events(site):
    items = site.service.read("/events?after=0")["items"]
    return [
        (event["type"], event["follower_id"], event["followee_id"], event["reason"])
        for event in items
        if event["type"].startswith("follow.")
    ]


def test_positions_have_no_gaps_and_a_reader_goes_on_from_the_last(site, alice, bob):
    alice.follow(bob)

    first = site.service.read("/events?after=0&limit=3")
    rest = site.service.read(f"/events?after={first['position']}")

    assert [event["position"] for event in first["items"] + rest["items"]] == [1, 2, 3, 4]
    assert rest["position"] == rest["head"] == site.service.read("/events/head")["position"]


def test_each_end_of_a_follow_says_why(site, alice, bob, carol, moderator):
    site.connect([(alice, bob), (alice, carol), (bob, carol)])
    moderator.suspend(bob)
    moderator.lift_suspension(bob)
    bob.block(alice)
    alice.unfollow(carol)
    carol.delete(carol.url)

    assert follow_events(site)[3:] == [
        ("follow.deleted", 2, 3, "suspension"),
        ("follow.deleted", 1, 2, "suspension"),
        ("follow.created", 2, 3, "restoration"),
        ("follow.created", 1, 2, "restoration"),
        ("follow.deleted", 1, 2, "block"),
        ("follow.deleted", 1, 3, "unfollow"),
        ("follow.deleted", 2, 3, "deletion"),
    ]


def test_a_repeat_a_refusal_and_a_report_add_no_event(site, alice, bob):
    alice.follow(bob)
    head = site.service.read("/events/head")

    alice.follow(bob)
    bob.unfollow(alice)
    alice.report(bob)

    assert site.service.read("/events/head") == head


def test_a_pruned_position_is_410_and_says_where_to_go_on(site, alice, bob, pass_time):
    site.catch_up()
    pass_time(31 * clock.DAY)
    alice.follow(bob)
    site.catch_up()

    gone = site.service.get("/events?after=0")

    assert (*refusal(gone), gone.json["position"]) == (410, "position-gone", 4)
    assert [event["position"] for event in site.service.read("/events?after=3")["items"]] == [4]


def test_a_position_from_the_future_is_410(site, alice):
    assert site.service.get("/events?after=1000").status_code == 410
