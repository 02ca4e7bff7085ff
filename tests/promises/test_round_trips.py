"""Statements that travel together still run in order, and whole or not at all."""

import pytest
from sqlalchemy import insert, select

from follows.db.connection import Connection, sql, write
from follows.db.faults import Collision
from follows.db.models import Attempt

pytestmark = pytest.mark.every_database

ADD = insert(Attempt)
BUCKETS = select(Attempt.bucket).order_by(Attempt.id)
ODD_TEXTS = ["'; DROP TABLE users; --", "100% \\' %(x)s", "花子 $1"]


def test_what_was_held_back_is_seen_by_the_next_statement_and_stored_as_text(site):
    def work(connection):
        connection.later(ADD, *({"bucket": text, "expires_at": -1} for text in ODD_TEXTS))
        seen = connection.column(BUCKETS)
        connection.later(ADD, {"bucket": "last", "expires_at": 1})
        return seen

    assert site.run(write, work) == ODD_TEXTS
    assert site.run(sql.column, BUCKETS) == [*ODD_TEXTS, "last"]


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
