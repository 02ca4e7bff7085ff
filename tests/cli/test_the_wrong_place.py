"""A command that is run in the wrong folder, or on another program's database."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, inspect

from follows.db import engines
from follows.settings import Settings
from tests.promises.conftest import new_database  # noqa: F401


@pytest.fixture
def edges(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("follower_id,followee_id\n1,2\n")
    return path


@pytest.fixture
def database(new_database, command, monkeypatch):  # noqa: F811
    """An engine for the empty database that the commands use."""
    monkeypatch.setenv("DATABASE_URL", new_database)
    engine = create_engine(engines.database_url(Settings(database_url=new_database)))
    yield engine
    engine.dispose()


@pytest.mark.parametrize(
    "words",
    [
        *("export {}", "import {} --diff", "check", "check --repair"),
        *("key list", "key revoke 1", "key create mine --user ada"),
        *("user link ada", "user role ada admin"),
        *("webhook list", "webhook remove 1", "webhook pause 1", "webhook resume 1"),
    ],
)
def test_a_command_that_needs_a_site_makes_none_and_replaces_no_file(
    command, tmp_path, edges, words
):
    before = edges.read_text()

    status, out, err = command(*(word.format(edges) for word in words.split()))

    assert (status, out) == (1, "")
    assert f"There is no site in the database (SQLite, {tmp_path}/instance/follows.db)" in err
    assert list(tmp_path.iterdir()) == [edges]
    assert edges.read_text() == before


@pytest.mark.slow
@pytest.mark.every_database
def test_an_empty_database_stays_empty_under_a_dry_run(command, database, edges, tmp_path):
    assert "There is no site" in command("export").err

    status, out, err = command("import", edges, "--dry-run")

    assert status == 0
    assert "Nothing was written" in out
    assert "Created" not in err
    assert inspect(database).get_table_names() == []
    assert not (tmp_path / "instance").exists()


@pytest.mark.every_database
@pytest.mark.parametrize("revision", [None, "0003"])
def test_no_site_is_made_among_other_tables(command, database, edges, revision):
    with database.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE post (id INTEGER)")
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32))")
        if revision:
            connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{revision}')")

    for words in (["key", "create", "x"], ["import", edges, "--dry-run"], ["db", "upgrade"]):
        assert "already has a table named post" in command(*words).err
    assert sorted(inspect(database).get_table_names()) == ["alembic_version", "post"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["postgresql"])
def test_the_table_of_an_extension_is_no_other_programs(command, database):
    if database.dialect.name != "postgresql":
        pytest.skip("Extensions are PostgreSQL's")
    with database.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE spatial_ref_sys (id INTEGER)")
        connection.exec_driver_sql("ALTER EXTENSION plpgsql ADD TABLE spatial_ref_sys")

    assert command("key", "create", "x").status == 0


def test_another_programs_sqlite_file_is_left_exactly_as_it_was(command, tmp_path, monkeypatch):
    theirs = tmp_path / "app.db"
    with closing(sqlite3.connect(theirs)) as connection:
        connection.execute("CREATE TABLE post (id INTEGER)")
    before = theirs.read_bytes()
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{theirs}")

    assert "already has a table named post" in command("key", "create", "x").err

    assert theirs.read_bytes() == before
    assert list(tmp_path.iterdir()) == [theirs]
