import pytest

from follows.store import jobs
from tests.support.clients import refusal

pytestmark = [pytest.mark.every_cache, pytest.mark.every_database]


@pytest.fixture(autouse=True)
def bob_is_private(bob):
    bob.edit(private=True)


def test_following_a_private_account_asks_and_a_repeat_asks_once(alice, bob):
    replies = [alice.follow(bob), alice.follow(bob)]

    assert {(r.status_code, r.json["following"], r.json["requested"]) for r in replies} == {
        (202, False, True)
    }
    assert (bob.list("requests"), alice.list("requests?direction=sent")) == ([1], [2])


def test_accepting_makes_the_follow_and_tells_the_asker(alice, bob):
    bob.follow(alice)
    alice.follow(bob)

    assert bob.accept(alice).status_code == 200

    assert (bob.list("requests"), bob.list("mutuals")) == ([], [1])
    assert [item["type"] for item in alice.read("/users/1/activity")["items"]] == [
        "accepted",
        "follow",
    ]
    assert refusal(bob.accept(alice)) == (404, "no-request")


def test_declining_and_withdrawing_leave_nothing(alice, bob, carol):
    alice.follow(bob)
    carol.follow(bob)

    assert (bob.decline(alice).status_code, carol.unfollow(bob).status_code) == (204, 204)

    assert bob.list("requests") == bob.list("activity") == alice.list("activity") == []
    assert bob.decline(alice).status_code == 404


def test_going_public_accepts_all_but_the_restricted(alice, bob, carol, moderator):
    moderator.restrict(carol)
    alice.follow(bob)
    carol.follow(bob)

    bob.edit(private=False)

    assert (bob.list("followers"), bob.list("requests")) == ([1], [3])


def test_going_public_accepts_a_suspended_asker_for_when_that_is_lifted(
    site, alice, bob, moderator
):
    bob.follow(alice)
    alice.follow(bob)
    moderator.suspend(alice)

    bob.edit(private=False)
    assert (bob.counts(), bob.list("activity")) == ((0, 0), [])
    moderator.lift_suspension(alice)

    assert (bob.list("mutuals"), bob.list("requests"), site.differences()) == ([1], [], [])


def test_a_suspension_does_not_cut_going_public_short(site, alice, bob, moderator, monkeypatch):
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 0)
    alice.follow(bob)
    assert bob.edit(private=False).status_code == 202

    moderator.suspend(bob)
    site.catch_up()
    assert alice.counts() == (0, 0)
    moderator.lift_suspension(bob)
    site.catch_up()

    assert (bob.list("followers"), bob.list("requests"), site.differences()) == ([1], [], [])


def test_going_private_keeps_the_followers(alice, carol):
    carol.follow(alice)

    alice.edit(private=True)

    assert carol.ids("/users/1/followers") == [3]
