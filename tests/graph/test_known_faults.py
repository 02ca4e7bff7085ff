"""Faults that other follow systems have had. The one about imports is in tests/transfer."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from threading import Barrier

import pytest

from tests.support.clients import HTML, HTMX

pytestmark = [pytest.mark.every_cache, pytest.mark.every_database]


def at_once(site, calls):
    """Counts the statuses of (person, method, path, body) calls that start together."""
    start = Barrier(len(calls))

    def call(person, method, path, body=None):
        http, key = site.app.test_client(), {"Authorization": f"Bearer {person.key}"}
        start.wait()
        return http.open(path, method=method, json=body, headers=key).status_code

    with ThreadPoolExecutor(len(calls)) as pool:
        return Counter(pool.map(lambda arguments: call(*arguments), calls))


def test_twenty_unfollows_at_once_move_the_count_once(site, alice, bob, carol):
    site.connect([(alice, bob), (carol, bob)])
    assert bob.counts() == (2, 0)

    assert at_once(site, [(alice, "DELETE", "/users/1/follow/2")] * 20) == {204: 1, 404: 19}

    assert bob.counts() == (1, 0)


def test_twenty_follows_at_once_make_one_row_and_one_event(site, alice, bob):
    follow = (alice, "POST", "/users/1/follow", {"followee_id": 2})

    assert at_once(site, [follow] * 20) == {201: 1, 200: 19}

    assert bob.list("followers") == [1]
    assert [event["type"] for event in site.service.read("/events?after=3")["items"]] == [
        "follow.created"
    ]


def test_two_who_follow_each_other_at_once_are_mutual(site, alice, bob):
    both = [
        (a, "POST", f"{a.url}/follow", {"followee_id": b.id})
        for a, b in [(alice, bob), (bob, alice)]
    ]
    for _ in range(8):
        assert at_once(site, both) == {201: 2}
        assert (alice.list("mutuals"), bob.list("mutuals")) == ([2], [1])
        alice.unfollow(bob)
        bob.unfollow(alice)


def test_an_unfollow_leaves_both_lists(alice, bob):
    alice.follow(bob)
    assert (alice.list("following"), bob.list("followers")) == ([2], [1])

    alice.unfollow(bob)

    assert alice.list("following") == bob.list("followers") == []


def test_a_list_that_redis_lost_is_not_taken_for_empty(site, alice, bob):
    site.fans(alice, 30)
    assert len(alice.list("followers")) == 30
    if site.redis:
        site.redis.call("FLUSHALL")
        site.keep_up()

    bob.follow(alice)

    assert alice.counts()[0] == len(alice.list("followers")) == 31


def test_a_deleted_user_leaves_a_cached_list(site, alice, bob, carol):
    site.connect([(bob, alice), (carol, alice)])
    assert alice.list("followers") == [3, 2]

    bob.delete(bob.url)

    assert (alice.list("followers"), alice.counts()) == ([3], (1, 0))


def test_every_pair_of_block_and_follow_states_has_one_answer(site):
    for follows, followed, blocks, blocked in product([False, True], repeat=4):
        one, other = site.person("One"), site.person("Other")
        site.connect([(one, other)] * follows + [(other, one)] * followed)
        for blocker, target in [(one, other)] * blocks + [(other, one)] * blocked:
            blocker.block(target)

        free = not (blocks or blocked)
        for client in (one, site.visitor):
            told = client.read(f"{one.url}/relationships/{other.id}")
            assert (told["following"], told["followed_by"]) == (follows and free, followed and free)
        assert one.get(f"{other.url}/followers").status_code == (403 if blocked else 200)


def test_a_request_does_not_outlive_a_block(alice, bob):
    bob.edit(private=True)
    alice.follow(bob)

    alice.block(bob)

    assert bob.accept(alice).status_code == 404
    assert bob.counts() == (0, 0)
    assert not bob.browser().page("/").select(".unread")


def test_a_request_counts_nowhere_and_an_old_tab_does_not_ask_again(alice, bob):
    bob.edit(private=True)
    alice.follow(bob)
    assert alice.counts() == bob.counts() == (0, 0)

    bob.accept(alice)

    assert (alice.follow(bob).status_code, bob.list("requests")) == (200, [])


def test_a_suspended_account_can_be_unfollowed(alice, bob, moderator):
    alice.follow(bob)
    moderator.suspend(bob)

    assert alice.unfollow(bob).status_code == 204
    moderator.lift_suspension(bob)

    assert alice.counts() == (0, 0)


def test_the_last_page_is_reached_and_nothing_repeats(site):
    for size in (0, 1, 3, 4, 6):
        owner = site.person("Owner")
        fans = site.fans(owner, size)

        pages = list(owner.walk(f"{owner.url}/followers?limit=3"))

        assert [item["id"] for page in pages for item in page["items"]] == fans[::-1]
        assert len(pages) == max(1, -(-size // 3))


def test_a_hidden_list_is_hidden_everywhere(site, alice, bob):
    secret = site.person("Confidant", private=True)
    site.connect([(alice, bob), (secret, bob), (bob, secret)])
    secret.accept(bob)
    bob.edit(hide_lists=True)

    for path in ("followers", "following", "mutuals", "followers/ids", "following/ids"):
        assert alice.get(f"/users/2/{path}").status_code == 403
        for headers in (HTML, HTMX):
            reply = alice.browser().open("GET", f"/users/2/{path}", headers)
            assert (reply.status_code, "Confidant" in reply.text) == (403, False)
    assert "Confidant" not in alice.browser().page("/@bob").text
    assert alice.get("/users/1/known-followers/2").status_code == 403
    assert all(not item["followed_by"] for item in alice.read("/users/1/suggestions")["items"])


def test_following_again_does_not_notify_again(alice, bob):
    for _ in range(10):
        alice.follow(bob)
        alice.unfollow(bob)

    assert bob.list("activity") == [1]


def test_unfollowing_gives_no_allowance_back(make_site):
    site = make_site(daily_follow_limit=3)
    alice, others = site.person("Alice"), site.crowd(3)
    for other in others:
        assert (alice.follow(other).status_code, alice.unfollow(other).status_code) == (201, 204)

    assert alice.follow(others[0]).status_code == 429


def test_suggestions_never_offer_the_wrong_people(site, alice, bob, carol, moderator):
    wrong = followed, asked, blocked, blocker, restricted, suspended = [
        site.person("Wrong") for _ in range(6)
    ]
    site.connect([(alice, bob), *((bob, other) for other in [alice, carol, *wrong])])
    asked.edit(private=True)
    site.connect([(alice, followed), (alice, asked)])
    alice.block(blocked)
    blocker.block(alice)
    moderator.restrict(restricted)
    moderator.suspend(suspended)

    assert alice.list("suggestions") == [carol.id]
