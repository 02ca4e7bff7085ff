"""FOLLOWS_DATABASE_SCHEMA, in the database of a host that has its own `users` and migrations."""

import secrets
import subprocess
import sys
from contextlib import closing

import pytest

from follows import testing
from follows.errors import SetupError
from follows.factory import create_bare_app
from follows.host import Follows, Person
from follows.settings import Settings
from tests.hosting.conftest import make_host  # noqa: F401
from tests.operations.test_restore import dump, load
from tests.promises.test_postgresql_sites import execute
from tests.support.hosted import PgBouncer
from tests.support.processes import environment

HOST = """
import os
from flask import Flask
from flask_migrate import Migrate
from flask_sqlalchemy import SQLAlchemy
from follows.host import Follows

app = Flask(__name__)
url = os.environ["FOLLOWS_DATABASE_URL"]
app.config["SQLALCHEMY_DATABASE_URI"] = url.replace("postgresql:", "postgresql+psycopg:")
app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {"connect_args": {"prepare_threshold": None}}
db = SQLAlchemy(app)
Migrate(app, db)
social = Follows(app, identify=lambda: None, sign_in_url="/login")

class User(db.Model):
    __tablename__ = "users"
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String, index=True)

class Follow(db.Model):
    __tablename__ = "follows"
    follower_id = db.Column(db.ForeignKey("users.id"), primary_key=True)
    followee_id = db.Column(db.ForeignKey("users.id"), primary_key=True)
"""
HOSTS_ROWS = """
    INSERT INTO users (name) VALUES ('Ivy'), ('Otto'), ('Kit');
    INSERT INTO follows VALUES (1, 2), (3, 2)
"""
# All that is in the host's schema: its rows, its counter of ids, and its indexes and constraints.
HOSTS_STATE = """
    SELECT users::text FROM users UNION ALL SELECT follows::text FROM follows
    UNION ALL SELECT version_num FROM alembic_version
    UNION ALL SELECT last_value::text FROM users_id_seq
    UNION ALL SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
    UNION ALL SELECT conname FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    ORDER BY 1
"""
LEFT_BEHIND = """
    SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_settings
    WHERE source = 'session' AND name !~ 'application_name|client_encoding'
"""


def new_name(server):
    server.create_database(name := f"t{secrets.token_hex(4)}")
    return name


def opened(url, folder, schema="follows"):
    settings = Settings(folder, url, database_schema=schema)
    return closing(Follows(sign_in_url="/login", settings=settings, id_type=int))


@pytest.mark.slow
def test_a_site_shares_a_hosts_database_its_pooler_and_its_backup(postgresql_server, tmp_path):
    def flask(*words):
        places = {"FOLLOWS_DATABASE_URL": url, "FOLLOWS_DATABASE_SCHEMA": "follows"}
        command = [sys.executable, "-m", "flask", "--app", "host", *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment(places), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    (tmp_path / "host.py").write_text(HOST)
    name = new_name(postgresql_server)
    with PgBouncer(postgresql_server.port) as pooler:
        url = pooler.url(name)
        for step in ("init", "migrate", "upgrade"):
            flask("db", step)
        execute(url, HOSTS_ROWS)
        before = execute(url, HOSTS_STATE)

        flask("follows", "import", url, "--keys", "external")
        with opened(url, tmp_path) as social:
            heard = []
            social.on_event("follow.created", name="listener")(heard.append)
            assert social.follow(Person(4, "Lu"), 2) == "followed"
            assert social.user(2).block(3)
            assert social.user(2).page("followers").ids == [4, 1]
            social.drain()
            assert [event.follower_id for event in heard] == [4]

        # The pooler lends its three connections in turn.
        assert [execute(url, LEFT_BEHIND) for _ in range(3)] == [[]] * 3
        assert execute(url, HOSTS_STATE) == before
        assert "No changes in schema detected" in flask("db", "migrate")
        assert "No new upgrade operations" in flask("follows", "db", "check")

        dump("postgresql", postgresql_server.url(name), tmp_path / "both.dump")
        name = new_name(postgresql_server)
        load("postgresql", postgresql_server.url(name), tmp_path / "both.dump")
        url = pooler.url(name)
        flask("follows", "restore")
        flask("follows", "check")

        assert execute(url, HOSTS_STATE) == before
        with opened(url, tmp_path) as social:
            assert social.follow(Person(5, "Max"), 2) == "followed"
            assert social.user(2).page("followers").ids == [5, 4, 1]
            assert social.is_blocked(2, 3)


@pytest.fixture
def url(postgresql_server):
    return postgresql_server.url(new_name(postgresql_server))


def refusal(*place):
    with opened(*place) as social, pytest.raises(SetupError) as raised:
        social.counts([1])
    return raised.value.message


@pytest.mark.slow
def test_a_site_that_is_there_is_not_left_behind_and_can_be_moved(url, tmp_path):
    with opened(url, tmp_path, "") as social:
        social.follow(Person(1, "Ivy"), Person(2, "Otto"))

    assert "has a site outside the schema follows" in refusal(url, tmp_path)

    execute(url, "ALTER SCHEMA public RENAME TO follows; CREATE SCHEMA public")
    with opened(url, tmp_path) as social:
        assert social.following(1) == [2]


@pytest.mark.slow
def test_what_stands_in_the_way_of_a_schema_is_named(url, tmp_path):
    execute(url, "CREATE TABLE alembic_version AS SELECT 'ab12' AS version_num")
    execute(url, "CREATE TABLE users (id int)")
    execute(url, f"CREATE ROLE {(role := f'r{secrets.token_hex(4)}')} LOGIN")
    limited = url.replace("postgres@", f"{role}@")

    assert "or a FOLLOWS_DATABASE_SCHEMA" in refusal(url, tmp_path, "")
    assert "already has a table named users" in refusal(url, tmp_path, "public")
    assert "would hide your app's" in refusal(url, tmp_path, "postgres")
    advice = refusal(limited, tmp_path).partition("owner run: ")[2]

    execute(url, advice)
    with opened(limited, tmp_path) as social:
        assert social.follow(Person(1, "Ivy"), Person(2, "Otto")) == "followed"


@pytest.mark.parametrize("url", ["", "mysql://root@127.0.0.1/shop"])
def test_other_databases_have_no_schema(url, tmp_path):
    with pytest.raises(SetupError, match="FOLLOWS_DATABASE_SCHEMA works only on PostgreSQL"):
        create_bare_app(Settings(tmp_path, url, database_schema="follows"))


@pytest.mark.parametrize("name", ['a"; --', "Follows", "pg_follows", "1st", "a" * 64])
def test_a_name_that_would_need_quoting_is_refused(name):
    with pytest.raises(SetupError, match="FOLLOWS_DATABASE_SCHEMA must be a name"):
        Settings.from_environment({"FOLLOWS_DATABASE_SCHEMA": name})


def test_a_hosts_tests_need_not_unset_it(make_host):  # noqa: F811
    social = make_host({"TESTING": True, "FOLLOWS_DATABASE_SCHEMA": "follows"}).social

    assert social.put(Person(7, "Ivy")) == 1
    with testing.empty(social):
        assert social.put(Person(8, "Otto")) == 1
