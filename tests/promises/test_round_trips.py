"""Statements that travel together still run in order, and whole or not at all."""

import pytest
from sqlalchemy import insert, select

from follows.accounts.callers import Actor
from follows.db.connection import Connection, sql, write
from follows.db.faults import Collision
from follows.db.models import Attempt
from follows.errors import NotFound
from follows.graph import following
from tests.conftest import GIVEN_DATABASE

ADD = insert(Attempt)
BUCKETS = select(Attempt.bucket).order_by(Attempt.id)
ODD_TEXTS = ["'; DROP TABLE users; --", "100% \\' %(x)s", "花子 $1"]


@pytest.mark.every_database
def test_what_was_held_back_is_seen_by_the_next_statement_and_stored_as_text(site):
    def work(connection):
        connection.later(ADD, *({"bucket": text, "expires_at": -1} for text in ODD_TEXTS))
        seen = connection.column(BUCKETS)
        connection.later(ADD, {"bucket": "last", "expires_at": 1})
        return seen

    assert site.run(write, work) == ODD_TEXTS
    assert site.run(sql.column, BUCKETS) == [*ODD_TEXTS, "last"]


@pytest.mark.every_database
def test_a_failure_on_the_way_to_the_commit_stores_nothing(site):
    def add_twice():
        connection = Connection(site.app.extensions["follows.database"])
        try:
            with connection.attempt():
                taken = connection.insert(ADD, bucket="first", expires_at=1)
                connection.later(ADD, {"id": taken, "bucket": "again", "expires_at": 1})
        finally:
            connection.close()

    with pytest.raises(Collision):
        site.run(add_twice)

    assert site.run(sql.column, BUCKETS) == []


@pytest.mark.every_database
def test_each_read_that_was_asked_for_ahead_gets_the_rows_of_its_own_turn(site):
    def work(connection):
        before = connection.soon(BUCKETS)
        connection.later(ADD, {"bucket": "new", "expires_at": 1})
        after = connection.soon(BUCKETS)
        return list(after()), list(before())

    assert site.run(write, work) == ([("new",)], [])


@pytest.mark.slow
@pytest.mark.skipif(bool(GIVEN_DATABASE), reason="SQLite and Galera take one statement at a time")
@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
def test_a_follow_takes_three_round_trips_and_an_unfollow_two(site, alice, bob, monkeypatch):
    execute, sent = Connection.execute, []
    site.run(following.follow, Actor(bob.id), alice.id)

    def count(connection, text, *rest):
        sent.append(text)
        return execute(connection, text, *rest)

    monkeypatch.setattr(Connection, "execute", count)
    site.run(following.follow, Actor(alice.id), bob.id)
    for_the_follow = len(sent)
    site.run(following.unfollow, Actor(alice.id), bob.id)

    assert (for_the_follow, len(sent) - for_the_follow) == (3, 2)


@pytest.mark.every_database
@pytest.mark.parametrize("verb", [following.follow, following.unfollow])
def test_an_id_too_large_for_the_database_is_nobody(site, alice, verb):
    with pytest.raises(NotFound, match="no such user"):
        site.run(verb, Actor(alice.id), 2**70)


@pytest.mark.every_database
def test_writes_go_on_after_a_refusal_and_after_the_plans_were_dropped(site, alice, bob):
    def drop_the_plans(connection):
        if connection.dialect == "postgresql":
            connection.execute("DEALLOCATE ALL")

    alice.follow(bob)
    assert alice.delete(f"{alice.url}/follow/3").status_code == 404
    alice.unfollow(bob)
    site.run(write, drop_the_plans)
    alice.follow(bob)

    assert bob.counts() == (1, 0)
