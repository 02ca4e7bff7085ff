"""The seven calls that every client relies on."""

from datetime import UTC, datetime

import pytest

from tests.support.clients import refusal

pytestmark = [pytest.mark.every_cache, pytest.mark.every_database]

NOBODY = [99, 0, -1, 2**63 - 1, 2**63, 10**50]


def test_users_are_numbered_from_one_and_names_are_trimmed_but_not_unique(site):
    first = site.service.post("/users", {"name": "  Alice "})
    second = site.service.post("/users", {"name": "Alice"})

    assert first.status_code == second.status_code == 201
    assert [(u["id"], u["name"], u["handle"]) for u in (first.json, second.json)] == [
        (1, "Alice", "alice"),
        (2, "Alice", "alice_2"),
    ]
    assert datetime.fromisoformat(first.json["created_at"]).tzinfo == UTC


def test_a_name_has_1_to_100_characters(site):
    for body in ({}, {"name": ""}, {"name": " \u200b"}, {"name": None}, {"name": "x" * 101}):
        reply = site.service.post("/users", body)
        assert (reply.status_code, reply.json["errors"][0]["field"]) == (422, "name")

    assert site.service.post("/users", {"name": "🐝" * 100}).json["name"] == "🐝" * 100


def test_a_follow_is_201_then_200_and_after_an_unfollow_201_again(alice, bob):
    first, repeat = alice.follow(bob), alice.follow(bob)
    alice.unfollow(bob)

    assert [r.status_code for r in (first, repeat, alice.follow(bob))] == [201, 200, 201]
    assert first.json == repeat.json
    assert first.json.items() >= {"following": True, "follower_id": 1, "followee_id": 2}.items()


def test_following_oneself_is_refused(alice):
    reply = alice.follow(alice)

    assert reply.status_code == 422
    assert reply.json["errors"] == [
        {"field": "followee_id", "message": "Cannot follow yourself.", "code": "self-follow"}
    ]


def test_the_followee_id_must_be_a_whole_number(alice, bob):
    for wrong in (None, True, 2.5, "bob", "", [2], {}):
        reply = alice.follow(wrong)
        assert (reply.status_code, reply.json["errors"][0]["field"]) == (422, "followee_id")

    assert alice.post("/users/1/follow", {}).status_code == 422
    assert alice.follow("2").json["followee_id"] == 2


def test_an_unfollow_is_204_then_404(alice, bob):
    alice.follow(bob)

    first = alice.unfollow(bob)

    assert (first.status_code, first.data) == (204, b"")
    assert refusal(alice.unfollow(bob)) == (404, "not-following")


def test_stats_lists_and_status_follow_each_write(site, alice, bob, carol):
    def seen():
        stats = site.visitor.read("/users/1/stats")
        return (
            (stats["user_id"], stats["followers_count"], stats["following_count"]),
            site.visitor.ids("/users/1/followers"),
            site.visitor.ids("/users/1/following"),
            site.visitor.read("/users/1/is-following/2"),
        )

    status = {"follower_id": 1, "followee_id": 2}
    assert seen() == ((1, 0, 0), [], [], {"following": False, **status})

    for follower, followee in ((carol, alice), (bob, alice), (alice, bob)):
        follower.follow(followee)
    assert seen() == ((1, 2, 1), [2, 3], [2], {"following": True, **status})

    alice.unfollow(bob)
    assert seen() == ((1, 2, 0), [2, 3], [], {"following": False, **status})


def test_a_list_describes_each_user_and_the_follow(site, alice, bob, carol):
    site.connect([(bob, alice), (carol, alice), (alice, bob)])

    listed = site.visitor.read("/users/1/followers")

    assert (listed["count"], listed["next_cursor"]) == (2, None)
    assert [(i["name"], i["handle"], i["portrait_url"], i["mutual"]) for i in listed["items"]] == [
        ("Carol", "carol", None, False),
        ("Bob", "bob", None, True),
    ]
    assert all(i["followed_at"] >= i["created_at"] for i in listed["items"])
    assert site.visitor.ids("/users/1/mutuals") == [2]


def test_an_unknown_user_is_404_however_large_or_small_the_number(site, alice):
    for n in NOBODY:
        replies = [
            *(site.visitor.get(f"/users/{n}/{x}") for x in ("stats", "followers", "following")),
            site.visitor.get(f"/users/{n}/is-following/1"),
            site.visitor.get(f"/users/1/is-following/{n}"),
            site.service.post(f"/users/{n}/follow", {"followee_id": 1}),
            site.service.delete(f"/users/{n}/follow/1"),
            alice.follow(n),
            alice.unfollow(n),
        ]
        assert {refusal(reply) for reply in replies} == {(404, "user-not-found")}


def test_a_follow_is_checked_in_the_documented_order(site, alice, bob):
    bob.block(alice)

    assert site.visitor.post("/users/99/follow", {}).status_code == 401
    assert alice.post("/users/99/follow", {}).status_code == 404
    assert alice.post("/users/2/follow", {}).status_code == 403
    assert alice.post("/users/1/follow", {}).status_code == 422
    assert refusal(alice.follow(bob)) == (403, "cannot-follow")
