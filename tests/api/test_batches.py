import json

import pytest

from tests.support.clients import refusal


@pytest.mark.every_database
def test_a_batch_answers_for_each_id_in_order_and_goes_on_after_a_refusal(site, alice, bob, carol):
    shy, blocker, old = site.person("Shy", private=True), site.person("No"), site.person("Old")
    blocker.block(alice)
    alice.follow(old)

    reply = alice.post(
        "/users/1/follow/batch",
        {"follow": [2, 99, 1, shy.id, blocker.id, 2], "unfollow": [old.id, 3]},
    )

    assert [tuple(item.values()) for item in reply.json["items"]] == [
        (2, "follow", 201, "followed"),
        (99, "follow", 404, "user-not-found"),
        (1, "follow", 422, "self-follow"),
        (shy.id, "follow", 202, "requested"),
        (blocker.id, "follow", 403, "cannot-follow"),
        (2, "follow", 200, "already-following"),
        (old.id, "unfollow", 204, "unfollowed"),
        (3, "unfollow", 404, "not-following"),
    ]
    assert alice.list("following") == [2]


def test_unfollows_given_first_make_room_under_the_limit(make_site):
    site = make_site(following_limit=1)
    alice, _ = site.person("Alice"), site.crowd(2)
    alice.follow(2)

    alice.post("/users/1/follow/batch", data=json.dumps({"unfollow": [2], "follow": [3]}))

    assert alice.list("following") == [3]


def test_an_id_in_both_lists_or_too_many_ids_change_nothing(alice, bob):
    both = alice.post("/users/1/follow/batch", {"follow": [2, 3], "unfollow": ["3"]})
    many = alice.post("/users/1/follow/batch", {"follow": [2] * 600, "unfollow": [3] * 401})

    assert (refusal(both), refusal(many)) == ((422, "in-both-lists"), (422, "too-many"))
    assert alice.counts() == (0, 0)
