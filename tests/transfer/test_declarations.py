"""What a database declares about its tables counts for more than their names."""

from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa

from follows.db import engines
from follows.transfer.sources.tables import BadSource
from tests.transfer import shapes
from tests.transfer.graphs import follows_of, output_of, pairs_of, sqlite_file, users_of

pytestmark = pytest.mark.slow

IVY_AND_KIT_FOLLOW_JUN = [("Ivy", "Jun"), ("Kit", "Jun")]
NOON = 1_714_564_800
FOLLOWS = "CREATE TABLE follows (follower_id int, followee_id int);\n"


@pytest.mark.parametrize(
    "shape",
    ["RAILS_BY_PG_DUMP", "LARAVEL_BY_PHPMYADMIN", "PRISMA_BY_ADMINER", "FLASK", "DJANGO_FOLLOWING"],
)
def test_a_usual_shape_needs_no_options(site, load, shape):
    done = load(getattr(shapes, shape), ignore=("choir_profile.user_id",))

    assert pairs_of(site, by="name") == IVY_AND_KIT_FOLLOW_JUN
    assert done.remarks == done.warnings == []


def test_a_live_database_declares_the_same(site, load, tmp_path):
    load(sqlite_file(tmp_path / "old.db", shapes.DJANGO_FOLLOWING), ignore=("user_id",))

    assert pairs_of(site, by="name") == IVY_AND_KIT_FOLLOW_JUN


def test_follows_of_something_else_than_users_are_asked_about(load):
    source = "CREATE TABLE follows (follower_id int REFERENCES users, followed_id int"
    source += " REFERENCES topics (id)); INSERT INTO follows VALUES (1, 2);"

    with pytest.raises(BadSource, match="refer to different tables: users, topics"):
        load(source)
    with pytest.raises(BadSource, match="refer to different tables"):
        load(source, follower_column="1", followee_column="2")


def test_a_table_of_requests_is_not_taken_for_the_follows(load):
    with pytest.raises(BadSource, match="seems to hold requests"):
        load("INSERT INTO follow_requests (follower_id, followee_id) VALUES (1, 2);")


@pytest.mark.parametrize(
    ("setting", "kind", "hours_before_noon"),
    [
        ('SET time_zone = "+00:00";', "timestamp", 0),
        ("/*!40103 SET TIME_ZONE='+02:00' */;", "timestamp(6)", 2),
        ("SET time_zone = 'America/New_York';", "timestamp", -4),
        ("SET time_zone = '+00:00';", "datetime", 8),
        ("SET time_zone = 'SYSTEM';", "timestamp", 8),
    ],
)
def test_a_dumps_zone_holds_for_timestamps(site, load, setting, kind, hours_before_noon):
    load(
        f"{setting}\nCREATE TABLE `follows` (follower int, followee int, created_at {kind});\n"
        "INSERT INTO follows VALUES (1, 2, '2024-05-01 12:00:00');",
        timezone=ZoneInfo("Asia/Shanghai"),
    )

    assert follows_of(site) == [(1, 2, NOON - 3600 * hours_before_noon)]


@pytest.mark.parametrize(
    "routine",
    [
        "CREATE OR REPLACE PROCEDURE greet() LANGUAGE sql BEGIN ATOMIC\n SELECT 1;\n {};\nEND;",
        "CREATE FUNCTION idle() RETURNS void BEGIN ATOMIC\nEND;",
        "CREATE FUNCTION greet() RETURNS trigger AS $$ BEGIN SELECT 1; {}; END; $$;",
        "CREATE TEMP TRIGGER greet AFTER INSERT ON users BEGIN SELECT 1; {}; END;",
        "CREATE RULE greet AS ON INSERT TO users DO ( NOTIFY users;\n {};\n);",
    ],
    ids=lambda routine: routine[7:24],
)
def test_rows_in_a_routine_are_not_data(site, load, routine):
    body = routine.format("INSERT INTO follows VALUES (8, 9)")

    load(f"{FOLLOWS}{body}\nINSERT INTO follows VALUES (1, 2);\n")

    assert pairs_of(site) == [(1, 2)]


def test_values_that_a_dump_leaves_to_the_database_are_filled_in(site, load):
    done = load(
        "CREATE TABLE `users` (id int AUTO_INCREMENT, name text, private bool DEFAULT 1, KEY (id))"
        " AUTO_INCREMENT=5;\nINSERT INTO users (name) VALUES ('Ivy');\n"
        "INSERT INTO users VALUES (8, 'Jun', 0), (NULL, 'Kit', DEFAULT);\n"
        f"{FOLLOWS}INSERT INTO follows VALUES (5, 8), (9, 8);"
    )

    assert pairs_of(site, by="name") == IVY_AND_KIT_FOLLOW_JUN
    assert users_of(site, "private") == {5: True, 8: False, 9: True}
    assert "users has rows without ids. They were numbered in order." in done.summary.notes


def test_a_generated_column_shifts_no_values_and_is_missed_aloud(site, load):
    done = load(
        "CREATE TABLE users (locked GENERATED ALWAYS AS (id > 5), id, name);\n"
        f"INSERT INTO users VALUES (1, 'Ivy');{FOLLOWS}INSERT INTO follows VALUES (1, 2);"
    )

    assert pairs_of(site, by="name") == [("Ivy", "User 2")]
    assert "the database works out locked" in done.warnings[0]


def test_a_phpmyadmin_dump_shows_when_it_is_cut_off(load):
    with pytest.raises(BadSource, match="is cut off"):
        load(shapes.LARAVEL_BY_PHPMYADMIN.partition("CREATE TABLE `people`")[0])


def run(url, script):
    engine = sa.create_engine(engines.parse_url(url, "url"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        for statement in script.split(";\n"):
            connection.execute(sa.text(statement))
    return url


@pytest.fixture(scope="module")
def partitioned(postgresql_server):
    yield run(
        postgresql_server.create_database("parted"),
        """CREATE TABLE singers (no int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text);
        INSERT INTO singers (name) VALUES ('Ivy'), ('Jun'), ('Kit');
        CREATE TABLE fans (pair int GENERATED ALWAYS AS (follower_id + followed_id) STORED,
          follower_id int REFERENCES singers, followed_id int REFERENCES singers)
          PARTITION BY RANGE (follower_id);
        CREATE TABLE fans_low PARTITION OF fans FOR VALUES FROM (0) TO (2);
        CREATE TABLE fans_high PARTITION OF fans DEFAULT;
        INSERT INTO fans (follower_id, followed_id) VALUES (1, 2), (3, 2);
        CREATE FUNCTION greet() RETURNS void BEGIN ATOMIC SELECT 1; INSERT INTO fans
          (follower_id, followed_id) VALUES (2, 1); END;
        CREATE RULE greet AS ON UPDATE TO singers DO ALSO (NOTIFY singers; INSERT INTO fans
          (follower_id, followed_id) VALUES (2, 3))""",
    )
    postgresql_server.execute("DROP DATABASE parted")


@pytest.mark.parametrize("style", [None, "--clean", "--inserts"])
def test_partitions_are_one_table(site, load, partitioned, style):
    load(output_of("pg_dump", style, partitioned) if style else partitioned, ignore=("pair",))

    assert sorted(pairs_of(site, by="name")) == IVY_AND_KIT_FOLLOW_JUN


def test_mariadb_declares_its_counter_and_its_zone_live_and_in_a_dump(load, mariadb_server):
    mariadb_server.execute("CREATE DATABASE counted")
    url = run(
        mariadb_server.url("counted"),
        """CREATE TABLE follows (following_id int AUTO_INCREMENT UNIQUE, user_id int,
          follower_id int, created_at timestamp, PRIMARY KEY (user_id, follower_id));
        SET time_zone = '+00:00';
        INSERT INTO follows VALUES (NULL, 2, 1, '2024-05-01 12:00:00')""",
    )
    address = ["--no-defaults", "-uroot", "-h127.0.0.1", f"-P{mariadb_server.port}"]
    ends = {"follower_column": "follower_id", "followee_column": "user_id"}

    for source in (url, output_of("mariadb-dump", *address, "counted")):
        with pytest.raises(BadSource, match="following_id is the key"):
            load(source)
        summary, _ = load(source, dry_run=True, timezone=ZoneInfo("Asia/Shanghai"), **ends)
        assert any("states its own zone" in note for note in summary.notes)
    mariadb_server.execute("DROP DATABASE counted")
