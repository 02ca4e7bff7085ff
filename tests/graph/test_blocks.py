import pytest

from tests.support.clients import refusal

pytestmark = [pytest.mark.every_cache, pytest.mark.every_database]


def test_blocking_ends_the_follow_in_both_directions_for_good(site, alice, bob):
    site.connect([(alice, bob), (bob, alice)])
    assert alice.counts() == (1, 1)

    assert [alice.block(bob).status_code, alice.block(bob).status_code] == [201, 200]
    assert alice.list("blocks") == [2]
    assert [alice.unblock(bob).status_code, alice.unblock(bob).status_code] == [204, 404]

    assert alice.counts() == bob.counts() == (0, 0)
    assert alice.list("activity") == bob.list("activity") == []


def test_a_follow_either_way_gets_the_same_refusal_even_from_a_service(site, alice, bob):
    alice.block(bob)

    replies = [
        alice.follow(bob),
        bob.follow(alice),
        site.service.post("/users/2/follow", {"followee_id": 1}),
    ]

    assert {(*refusal(reply), reply.json["detail"]) for reply in replies} == {
        (403, "cannot-follow", "You cannot follow this account.")
    }


def test_blocking_a_suspended_account_ends_its_archived_follows(site, alice, bob, moderator):
    site.connect([(alice, bob), (bob, alice)])
    moderator.suspend(bob)

    alice.block(bob)
    assert alice.read("/users/1/blocks")["items"] == [{"id": 2, "unavailable": True}]
    moderator.lift_suspension(bob)

    assert alice.counts() == (0, 0)
