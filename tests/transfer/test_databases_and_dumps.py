import gzip
import sqlite3
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa

from follows.db import engines
from follows.transfer.sources.tables import BadSource
from tests.support import databases
from tests.transfer.graphs import (
    LEGACY_TABLES,
    MEMBERS,
    SNS,
    assert_is_the_legacy_graph,
    follows_of,
    output_of,
    pairs_of,
    sqlite_file,
    users_of,
)


def fill(url, *more):
    engine = sa.create_engine(engines.parse_url(url, "url"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        for statement in [*LEGACY_TABLES, *more]:
            connection.execute(sa.text(statement))
        for name, rows in (("shc_member", MEMBERS), ("shc_sns", SNS)):
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            connection.execute(table.insert().values(rows))
    return url


@pytest.fixture(scope="module")
def old_mariadb(mariadb_server):
    mariadb_server.execute("CREATE DATABASE old CHARACTER SET utf8mb4")
    yield fill(
        mariadb_server.url("old"),
        "CREATE TABLE notes (sender int, body blob)",
        "INSERT INTO notes VALUES (1, x'00ff27295c3b0a'), (2, 'INSERT INTO shc_sns VALUES (9);')",
        "CREATE TRIGGER echo AFTER INSERT ON notes FOR EACH ROW"
        " BEGIN INSERT INTO shc_sns VALUES (99, 1, 2, 3, 1); END",
    )
    mariadb_server.execute("DROP DATABASE old")


@pytest.fixture(scope="module")
def old_postgresql(postgresql_server):
    yield fill(postgresql_server.create_database("old"))
    postgresql_server.execute("DROP DATABASE old")


@pytest.mark.slow
@pytest.mark.parametrize(
    "style",
    [[], ["--skip-extended-insert", "--complete-insert"], ["--compact"], ["--databases"]],
    ids=str,
)
def test_a_dump_by_mariadb_dump_is_imported(site, load, mariadb_server, old_mariadb, style):
    address = ["--no-defaults", "-uroot", "-h127.0.0.1", f"-P{mariadb_server.port}"]
    dump = output_of("mariadb-dump", *address, *style, "old")

    assert_is_the_legacy_graph(site, load(dump))


@pytest.mark.slow
@pytest.mark.every_database
def test_a_live_table_is_imported_by_a_user_who_may_only_read(
    site, load, mariadb_server, old_mariadb
):
    mariadb_server.execute("GRANT SELECT ON old.* TO reader@localhost IDENTIFIED BY 'secret'")

    assert_is_the_legacy_graph(site, load(old_mariadb.replace("root@", "reader:secret@")))


@pytest.mark.slow
def test_a_refused_password_is_not_repeated(load, old_mariadb):
    with pytest.raises(BadSource, match="Access denied") as refusal:
        load(old_mariadb.replace("root@", "root:hunter2@"))

    assert "hunter2" not in refusal.value.message


@pytest.mark.slow
@pytest.mark.parametrize("style", [None, "--no-owner", "--inserts", "--column-inserts"])
def test_postgresql_is_imported_live_and_from_pg_dump(site, load, old_postgresql, style):
    source = output_of("pg_dump", style, old_postgresql) if style else old_postgresql

    assert_is_the_legacy_graph(site, load(source))


@pytest.mark.parametrize("form", ["file", "url", "gzipped", "dump"])
def test_sqlite_is_imported_and_left_as_it_was(site, load, tmp_path, form):
    path = tmp_path / "old data?.db"
    fill(f"sqlite:///{tmp_path}/old.db")
    path.write_bytes(before := (tmp_path / "old.db").read_bytes())
    with closing(sqlite3.connect(path)) as connection:
        dump = "\n".join(connection.iterdump())
    sources = {
        "url": f"sqlite:///{tmp_path}/old.db",
        "gzipped": gzip.compress(before),
        "dump": dump,
    }

    assert_is_the_legacy_graph(site, load(sources.get(form, path)))
    assert path.read_bytes() == (tmp_path / "old.db").read_bytes() == before


def test_users_and_follows_tables_keep_their_times_in_the_given_zone(site, load, tmp_path):
    source = sqlite_file(
        tmp_path / "app.db",
        """
        CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, created_at DATETIME);
        CREATE TABLE follows (id INTEGER PRIMARY KEY, follower_id, followee_id, created_at);
        INSERT INTO users VALUES (1, 'Ivy', '2020-01-01 08:00:00.123456'), (2, 'Ivy', NULL);
        INSERT INTO follows VALUES (1, 1, 2, '1970-01-02 08:00:00'), (2, 2, 1, NULL);
        """,
    )

    load(source, timezone=ZoneInfo("Asia/Shanghai"), time_column="created_at")

    assert follows_of(site) == [(2, 1, 0), (1, 2, 86_400)]
    assert site.visitor.read("/users/1")["created_at"] == "2020-01-01T00:00:00Z"
    assert sorted(users_of(site, "handle").values()) == ["ivy", "ivy_1"]


def test_columns_that_leave_the_direction_open_must_be_named(site, load, tmp_path):
    source = sqlite_file(
        tmp_path / "app.db",
        "CREATE TABLE friends (user_id, friend_id); CREATE TABLE posts (id, body);"
        "INSERT INTO friends VALUES (1, 2)",
    )

    with pytest.raises(BadSource, match=r"(?s)friends has .*posts has .*--table"):
        load(source)
    with pytest.raises(BadSource, match=r"(?s)do not say who follows whom.*--follower-column"):
        load(source, table="friends")
    load(source, table="friends", follower_column="friend_id", followee_column="user_id")

    assert pairs_of(site) == [(2, 1)]


def test_a_dump_is_never_run(site, load):
    start = "CREATE TABLE follows (follower_id int, followee_id int);\n"
    start += "INSERT INTO follows VALUES (1, 2);\n"

    load(start + "DROP TABLE users;\nDELETE FROM site;\n")
    assert pairs_of(site) == [(1, 2)]

    site.run(databases.empty)
    with pytest.raises(BadSource, match="would have to be run"):
        load(start + "DELETE FROM follows WHERE follower_id = 1;\n")


@pytest.mark.parametrize(
    "change",
    [
        "TRUNCATE follows",
        "TRUNCATE TABLE users, follows",
        "DROP TABLE IF EXISTS follows",
        "DELETE FROM ONLY follows",
        "UPDATE IGNORE follows SET followee_id = 3",
        "INSERT IGNORE INTO follows SET follower_id = 2, followee_id = 3",
        "REPLACE INTO follows SELECT followee_id, follower_id FROM follows",
    ],
)
def test_a_dump_that_goes_on_to_change_its_rows_is_refused(load, change):
    with pytest.raises(BadSource, match="would have to be run"):
        load(f"INSERT INTO follows (follower_id, followee_id) VALUES (1, 2);\n{change};\n")


@pytest.mark.parametrize("emptying", ["DELETE FROM follows", "TRUNCATE TABLE follows"])
def test_a_dump_may_empty_a_table_before_it_fills_it(site, load, emptying):
    load(f"{emptying};\nINSERT INTO follows (follower_id, followee_id) VALUES (1, 2);\n")

    assert pairs_of(site) == [(1, 2)]
