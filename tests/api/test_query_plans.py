"""The hot queries are read from their indexes."""

import re
from contextlib import closing

import pytest
from sqlalchemy import insert

from follows.accounts import keys
from follows.common import clock
from follows.db.connection import Connection, current_database, write
from follows.db.models import Attempt
from follows.transfer.importing import load_graph
from tests.conftest import GIVEN_DATABASE
from tests.support.rows_read import gather_statistics

SIZE = 12_000

# A walk through a whole table, or a sort: in SQLite's, MySQL's and PostgreSQL's words.
UNINDEXED = re.compile(
    r"SCAN (users|follows|search_terms)|TEMP B-TREE FOR ORDER"
    r"|'(users|follows|search_terms)', (None, )?'(ALL|index)'|filesort"
    r"|Seq Scan on (users|follows|search_terms)|Sort  \(|Merge Cond"
)


@pytest.fixture
def database_url(engine, tmp_path, request):
    """A new one, as plans depend on the statistics that other tests leave behind."""
    if GIVEN_DATABASE or engine == "sqlite":
        return GIVEN_DATABASE or f"sqlite:///{tmp_path}/follows.db"
    return request.getfixturevalue(f"{engine}_server").create_database("plans")


def load_a_site_in_use():
    ring = [(n, (n + step) % SIZE + 1) for n in range(1, SIZE + 1) for step in (0, 7, SIZE - 2)]
    stars = [pair for n in range(10, 1500) for pair in ((n, 1), (1, n))]
    load_graph(stars + ring, [(n, f"Person{n}") for n in range(1, SIZE + 1)])
    attempts = [{"bucket": str(n % 10), "expires_at": clock.now() + n} for n in range(SIZE)]
    write(lambda connection: connection.run_many(insert(Attempt), attempts))


def plan_of(text, params):
    with closing(Connection(current_database())) as connection:
        explain = "EXPLAIN QUERY PLAN" if connection.dialect == "sqlite" else "EXPLAIN"
        return "\n".join(str(row) for row in connection.execute(f"{explain} {text}", params))


@pytest.mark.slow
@pytest.mark.every_database
@pytest.mark.parametrize("cache", ["absent"])
def test_the_hot_queries_use_their_indexes(site, statements):
    site.run(load_a_site_in_use)
    # The statistics know only of keys whose users have low ids, and Carol's is the highest.
    for user_id in (1, 2, 3):
        site.run(keys.create_personal, user_id, "early")
    site.run(gather_statistics)
    carol = site.person("Carol")
    calls = [f"GET /users/1/{x}" for x in ("stats", "followers", "following", "mutuals")]
    calls += ["GET /users/1/followers?cursor=2500", "GET /users/1/following?order=oldest"]
    calls += ["GET /users/1/followers/ids?limit=50", "GET /users/20/is-following/1"]
    calls += ["GET /users/1/relationships?ids=2,3", "GET /@person77", "GET /users?q=person777"]
    ran = {call: statements.run_by(carol, call) for call in calls}
    ran["follow"] = statements.run_by(carol, f"POST {carol.url}/follow", json={"followee_id": 1})
    ran["unfollow"] = statements.run_by(carol, f"DELETE {carol.url}/follow/1")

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
