"""Statements mean what they mean to SQLAlchemy, and their values stay values."""

import pytest
from sqlalchemy import BigInteger, Column, MetaData, String, Table, bindparam, insert, select

from follows.accounts.callers import Actor
from follows.db.connection import sql, write
from follows.db.models import Attempt, User
from follows.db.parameters import IDS, TEXTS
from follows.errors import NotFound
from follows.graph import following

ADD = insert(Attempt)
BUCKETS = select(Attempt.bucket).order_by(Attempt.id)
ODD_TEXTS = ["'; DROP TABLE users; --", "100% \\' %(x)s", "花子 $1 :name"]


@pytest.fixture
def cache():
    return "absent"


@pytest.mark.every_database
def test_a_statement_takes_several_lists_and_empty_ones(site, alice, bob, carol):
    names = bindparam("names", expanding=True)
    query = select(User.id).where(User.id.in_(IDS), User.name.in_(names))

    assert site.run(lambda: sql.column(query, ids=[1, 2], names=["Bob", "Carol"])) == [bob.id]
    assert site.run(lambda: sql.column(query, ids=[], names=["Bob"])) == []


@pytest.mark.every_database
def test_the_defaults_of_columns_are_stored(site):
    # The models have no such defaults, so this describes one of their tables again.
    attempts = Table(
        Attempt.__tablename__,
        MetaData(),
        Column("id", BigInteger, primary_key=True),
        Column("bucket", String(32), default="plain"),
        Column("expires_at", BigInteger, default=lambda: 7),
    )

    def work(connection):
        connection.insert(insert(attempts))
        connection.run_many(insert(attempts), [{"bucket": "one"}, {"bucket": "two"}])
        return connection.mapping(select(Attempt.bucket, Attempt.expires_at))

    assert site.run(write, work) == {"plain": 7, "one": 7, "two": 7}


@pytest.mark.every_database
def test_text_is_stored_and_found_as_text(site):
    def work(connection):
        if connection.dialect == "mysql":
            # Older releases of PyMySQL escape a list wrongly in this mode.
            connection.execute("SET sql_mode = CONCAT(@@sql_mode, ',NO_BACKSLASH_ESCAPES')")
        connection.run_many(ADD, [{"bucket": text, "expires_at": 1} for text in ODD_TEXTS])
        found = connection.column(BUCKETS.where(Attempt.bucket.in_(TEXTS)), ids=ODD_TEXTS)
        if connection.dialect == "mysql":
            connection.execute("SET sql_mode = DEFAULT")
        return found

    assert site.run(write, work) == ODD_TEXTS


@pytest.mark.every_database
def test_a_write_that_fails_halfway_stores_nothing(site):
    def work(connection):
        connection.run(ADD, bucket="first", expires_at=1)
        raise KeyError

    with pytest.raises(KeyError):
        site.run(write, work)

    assert site.run(sql.column, BUCKETS) == []


@pytest.mark.every_database
@pytest.mark.parametrize("verb", [following.follow, following.unfollow])
def test_an_id_too_large_for_the_database_is_nobody(site, alice, verb):
    with pytest.raises(NotFound, match="no such user"):
        site.run(verb, Actor(alice.id), 2**70)
