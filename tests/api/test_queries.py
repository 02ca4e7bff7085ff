"""How many statements each route runs, and that the hot ones are read from their indexes."""

import re
from contextlib import closing

import pytest

from follows.db.connection import Connection, current_database
from follows.transfer.importing import load_graph
from tests.support.clients import HTML


@pytest.fixture
def statements(monkeypatch):
    """The text and parameters of each, but for those that begin and end a transaction."""
    seen, execute, run_many = [], Connection.execute, Connection.run_many

    def record(self, text, params=None):
        if params is not None:
            seen.append((text, params))
        return execute(self, text, params)

    def record_many(self, statement, rows):
        seen.extend([("many", None)] * bool(rows))
        return run_many(self, statement, rows)

    monkeypatch.setattr(Connection, "execute", record)
    monkeypatch.setattr(Connection, "run_many", record_many)
    return seen


def run_by(statements, client, call, **options):
    """Straight to the app, without the worker's pass or the warming read."""
    method, path = call.split()
    if getattr(client, "key", None):
        options["headers"] = {"Authorization": f"Bearer {client.key}"}
    statements.clear()
    assert client.http.open(path, method=method, buffered=True, **options).status_code < 300
    return list(statements)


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

    count = len(run_by(statements, site.visitor, f"GET {path}"))

    assert count == (0 if site.cache == "warm" else without_redis)


@pytest.mark.parametrize("cache", ["absent"])
@pytest.mark.parametrize("size", [6, 30])
def test_no_route_runs_more_queries_for_more_rows(site, alice, bob, admin, statements, size):
    fans = site.fans(bob, size)
    site.connect((alice, fan) for fan in fans)
    ids = ",".join(map(str, fans))

    def count(client, call, **options):
        return len(run_by(statements, client, call, **options))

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
        "search": 3,
        "profile page": 6,
        "home page": 16,
        "admin users": 4,
        "admin user": 9,
        "admin overview": 12,
        "follow": 10,
        "unfollow": 6,
    }


def plan_of(text, params):
    with closing(Connection(current_database())) as connection:
        explain = "EXPLAIN QUERY PLAN" if connection.dialect == "sqlite" else "EXPLAIN"
        return "\n".join(str(row) for row in connection.execute(f"{explain} {text}", params))


# A walk through a whole table, or a sort: in SQLite's, MySQL's and PostgreSQL's words.
UNINDEXED = re.compile(
    r"SCAN (users|follows|search_terms)|TEMP B-TREE FOR ORDER"
    r"|'(users|follows|search_terms)', (None, )?'(ALL|index)'|filesort"
    r"|Seq Scan on (users|follows|search_terms)|Sort  \("
)


@pytest.mark.slow
@pytest.mark.every_database
@pytest.mark.parametrize("cache", ["absent"])
def test_the_hot_queries_use_their_indexes(site, statements):
    size = 12_000
    ring = [(n, (n + step) % size + 1) for n in range(1, size + 1) for step in (0, 7, size - 2)]
    stars = [pair for n in range(10, 1500) for pair in ((n, 1), (1, n))]
    site.run(load_graph, stars + ring, [(n, f"Person{n}") for n in range(1, size + 1)])
    carol = site.person("Carol")
    calls = [f"GET /users/1/{x}" for x in ("stats", "followers", "following", "mutuals")]
    calls += ["GET /users/1/followers?cursor=500", "GET /users/1/following?order=oldest"]
    calls += ["GET /users/1/followers/ids?limit=50", "GET /users/20/is-following/1"]
    calls += ["GET /users/1/relationships?ids=2,3", "GET /@person77", "GET /users?q=person777"]
    ran = {call: run_by(statements, carol, call) for call in calls}
    ran["follow"] = run_by(statements, carol, f"POST {carol.url}/follow", json={"followee_id": 1})
    ran["unfollow"] = run_by(statements, carol, f"DELETE {carol.url}/follow/1")

    plans = {
        (call, text): site.run(plan_of, text, params)
        for call, its in ran.items()
        for text, params in its
        if text.startswith("SELECT")
    }

    assert [(call, plan) for (call, _), plan in plans.items() if UNINDEXED.search(plan)] == []
    for side in ("followers", "following", "mutuals"):
        its = [plan for (call, _), plan in plans.items() if call == f"GET /users/1/{side}"]
        assert f"ix_follows_{side}" in str(its)
