import pytest

from follows.cache.helper import LIST_CAPACITY
from tests.support.clients import refusal

pytestmark = pytest.mark.every_cache


def walked(client, path):
    return [item["id"] for page in client.walk(path) for item in page["items"]]


def test_a_page_has_50_unless_asked_and_counts_the_whole_list(site, alice):
    fans = site.fans(alice, 51)

    reply = site.visitor.get("/users/1/followers")

    assert [item["id"] for item in reply.json["items"]] == fans[:0:-1]
    assert reply.json["count"] == 51
    assert reply.headers["Link"] == (
        f'</users/1/followers?cursor={reply.json["next_cursor"]}>; rel="next"'
    )


@pytest.mark.every_database
def test_numbered_pages_and_the_oldest_first(site, alice):
    fans = site.fans(alice, 5)

    assert site.visitor.ids("/users/1/followers?limit=2&page=2") == [fans[2], fans[1]]
    assert site.visitor.ids("/users/1/followers?limit=2&page=3&order=oldest") == [fans[4]]
    assert walked(site.visitor, "/users/1/followers?limit=2&order=oldest") == fans
    assert site.visitor.read("/users/1/followers?page=9") == {
        "items": [],
        "count": 5,
        "next_cursor": None,
    }


def test_a_walk_neither_repeats_nor_skips_while_the_list_changes(site, alice):
    fans, seen = site.fans(alice, 9), []

    for page in site.visitor.walk("/users/1/followers?limit=3"):
        seen += [item["id"] for item in page["items"]]
        alice.remove_follower(seen[-1])
        site.fans(alice, 1)

    assert seen == fans[::-1]


@pytest.mark.slow
def test_a_walk_goes_on_past_what_redis_holds(site, alice):
    fans = site.fans(alice, LIST_CAPACITY + 30)

    assert walked(site.visitor, "/users/1/followers?limit=490") == fans[::-1]
    assert walked(site.visitor, "/users/1/followers?limit=490&order=oldest") == fans
    assert site.visitor.read(f"/users/{fans[0]}/is-following/1")["following"]


@pytest.mark.every_database
def test_id_pages_hold_the_same_list(site, alice):
    fans = site.fans(alice, 5)

    pages = list(site.visitor.walk("/users/1/followers/ids?limit=2"))

    assert [i for page in pages for i in page["ids"]] == fans[::-1]
    assert {page["count"] for page in pages} == {5}
    assert site.visitor.read(f"/users/{fans[0]}/following/ids")["ids"] == [1]


def test_wrong_paging_names_the_parameter(site, alice):
    wrong = {
        "limit": ["limit=0", "limit=1001", "limit=x"],
        "cursor": ["cursor=x", "cursor=-1"],
        "page": ["page=0", "page=201", "page=2&cursor=5"],
        "order": ["order=best"],
    }
    for field, queries in wrong.items():
        for query in queries:
            reply = site.visitor.get(f"/users/1/followers?{query}")
            assert (reply.status_code, reply.json["errors"][0]["field"]) == (422, field)

    assert refusal(site.visitor.get("/users/1/followers/ids?limit=10001")) == (422, "invalid")


@pytest.mark.every_database
def test_an_offset_skips_entries_and_the_next_page_goes_on_by_cursor(site, alice):
    fans = site.fans(alice, 5)
    for fan in fans:
        alice.mute(fan)

    assert walked(alice, "/users/1/followers?limit=2&offset=1") == fans[3::-1]
    assert walked(alice, "/users/1/mutes?limit=2&offset=3&order=oldest") == fans[3:]
    assert alice.read("/users/1/followers/ids?offset=3")["ids"] == fans[1::-1]
    assert alice.read("/users/1/followers?offset=9999")["count"] == 5


def test_paging_that_a_list_would_ignore_or_cannot_do_is_refused(alice):
    for path, code, named in [
        ("/users/1/followers?offset=10000", "too-deep", "cursor"),
        ("/users/1/followers?offset=-1", "invalid", "offset"),
        ("/users/1/followers?offset=0&page=2", "invalid", "not both"),
        ("/users/1/suggestions?offset=1&cursor=5", "invalid", "not both"),
        ("/users/1/followers?page_size=5", "invalid", "limit"),
        ("/users?per_page=5", "invalid", "limit"),
        ("/users?offset=20", "invalid", "cursor"),
        ("/users?page=2", "invalid", "cursor"),
    ]:
        reply = alice.get(path)
        assert refusal(reply) == (422, code), path
        assert named in reply.json["detail"], path
    assert alice.get("/users?page=1&offset=0").status_code == 200
