"""A developer's mistake is named as one."""

import pytest
from sqlalchemy import select, text

from follows.db.connection import current_database, sql, write
from follows.db.models import User, db


@pytest.fixture
def cache():
    return "absent"


def rename_and_commit():
    db.session.execute(text("UPDATE users SET name = 'Changed'"))
    db.session.commit()


def add_and_commit():
    db.session.add(User(name="Changed", handle="changed", created_at=0))
    db.session.commit()


@pytest.mark.parametrize(
    "use", [rename_and_commit, add_and_commit, lambda: db.session.scalars(select(User)).all()]
)
def test_the_orm_session_refuses_and_names_the_right_way(site, alice, use):
    with pytest.raises(RuntimeError, match="@transactional"):
        site.run(use)

    assert "Changed" not in site.run(sql.column, select(User.name))


@pytest.mark.every_database
@pytest.mark.parametrize(
    "statement",
    [
        "SELECT nmae FROM users",
        "SELECT name FROM usres",
        "SELECT id FROM users, follows",
        "SELECT no_such_function(1)",
        "UPDATE users SET nmae = 'x'",
        "INSERT INTO users (name) VALUES ('x', 'y')",
    ],
)
def test_a_wrong_statement_is_a_bug_and_no_outage(site, statement):
    with pytest.raises(RuntimeError, match="refused a statement"):
        site.run(write, lambda connection: connection.execute(statement))

    assert not site.run(current_database).outage.ongoing
