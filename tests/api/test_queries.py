"""How many statements each route runs."""

import pytest

from tests.support.clients import HTML

ANONYMOUS_READS = {
    "/users/1": 1,
    "/users/1/stats": 1,
    "/users/1/followers": 2,
    "/users/1/following": 2,
    "/users/1/mutuals": 2,
    "/users/2/is-following/1": 1,
    "/users/1/is-following/3": 1,
}


@pytest.mark.parametrize("cache", ["warm", "absent"])
@pytest.mark.parametrize(("path", "without_redis"), ANONYMOUS_READS.items())
def test_a_warm_anonymous_read_makes_no_query(site, alice, bob, statements, path, without_redis):
    site.connect([(bob, alice), (alice, bob)])
    site.keep_up()
    site.visitor.get(path)

    count = len(statements.run_by(site.visitor, f"GET {path}"))

    assert count == (0 if site.cache == "warm" else without_redis)


@pytest.mark.parametrize("cache", ["absent"])
@pytest.mark.parametrize("size", [6, 30])
def test_no_route_runs_more_queries_for_more_rows(site, alice, bob, admin, statements, size):
    fans = site.fans(bob, size)
    site.connect((alice, fan) for fan in fans)
    ids = ",".join(map(str, fans))

    def count(client, call, **options):
        return len(statements.run_by(client, call, **options))

    assert {
        "buttons": count(alice, f"GET /users/1/relationships?ids={ids}"),
        "ids": count(alice, "GET /users/2/followers/ids"),
        "suggestions": count(alice, "GET /users/1/suggestions"),
        "search": count(site.visitor, "GET /users?q=fan"),
        "profile page": count(alice.browser(), "GET /users/2", headers=HTML),
        "home page": count(bob.browser(), "GET /", headers=HTML),
        "admin users": count(admin.browser(), "GET /admin/users?follows=2", headers=HTML),
        "admin user": count(admin.browser(), "GET /admin/users/2", headers=HTML),
        "admin overview": count(admin.browser(), "GET /admin", headers=HTML),
        "follow": count(alice, "POST /users/1/follow", json={"followee_id": 2}),
        "unfollow": count(alice, "DELETE /users/1/follow/2"),
    } == {
        "buttons": 4,
        "ids": 4,
        "suggestions": 9,
        "search": 4,
        "profile page": 6,
        "home page": 16,
        "admin users": 7,
        "admin user": 10,
        "admin overview": 13,
        "follow": 14,
        "unfollow": 11,
    }
