"""PostgreSQL databases as providers and older clusters set them up."""

import secrets
from contextlib import closing, suppress

import psycopg
import pytest
from flask_migrate import upgrade

from follows.db import schema
from follows.db.models import db
from follows.errors import SetupError
from follows.factory import create_app, create_bare_app
from follows.settings import Settings
from tests.support.running import Running

pytestmark = pytest.mark.slow

# What Supabase does to every project, and a grant to everyone besides.
AS_ON_SUPABASE = """
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated, PUBLIC;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon, authenticated, PUBLIC
"""
OPEN_TO_ANYONE = """
    SELECT DISTINCT relname FROM pg_class, unnest(ARRAY['anon', 'authenticated']) AS role
    WHERE relnamespace = 'public'::regnamespace AND CASE relkind
        WHEN 'r' THEN has_table_privilege(role, oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')
        WHEN 'S' THEN has_sequence_privilege(role, oid, 'USAGE, SELECT, UPDATE') END
"""
GRANT_EVERYTHING = """
    GRANT ALL ON ALL TABLES IN SCHEMA public TO anon, authenticated, PUBLIC;
    GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO anon, authenticated, PUBLIC
"""


def execute(url, statement):
    with closing(psycopg.connect(url, autocommit=True)) as connection:
        cursor = connection.execute(statement)
        return [row[0] for row in cursor] if cursor.description else []


def start(url, folder):
    with create_app(Settings(folder, url, "")).app_context():
        db.engine.dispose()


@pytest.fixture
def supabase(postgresql_server):
    for role in ("anon", "authenticated"):
        with suppress(psycopg.errors.DuplicateObject):
            postgresql_server.execute(f"CREATE ROLE {role}")
    url = postgresql_server.create_database(f"t{secrets.token_hex(4)}")
    execute(url, AS_ON_SUPABASE)
    return url


def test_a_new_or_restored_site_grants_nothing_to_the_public_api(supabase, tmp_path):
    start(supabase, tmp_path)
    assert execute(supabase, OPEN_TO_ANYONE) == []

    execute(supabase, f"CREATE TABLE posts (id int); {GRANT_EVERYTHING}")
    start(supabase, tmp_path)

    assert execute(supabase, OPEN_TO_ANYONE) == ["posts"]


def test_an_upgrade_closes_the_old_tables_and_the_new(supabase, tmp_path):
    with create_bare_app(Settings(tmp_path, supabase, "")).app_context():
        upgrade(revision="0001")
        execute(supabase, GRANT_EVERYTHING)
        assert "users" in execute(supabase, OPEN_TO_ANYONE)

        upgrade()
        db.engine.dispose()

    assert execute(supabase, OPEN_TO_ANYONE) == []


@pytest.fixture
def latin1(postgresql_server):
    name = f"t{secrets.token_hex(4)}"
    options = "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"
    postgresql_server.execute(f"CREATE DATABASE {name} {options}")
    return postgresql_server.url(name)


def test_no_site_is_made_in_a_database_that_is_not_in_utf8(latin1, tmp_path):
    with pytest.raises(SetupError, match=r"is in LATIN1.*ENCODING 'UTF8'"):
        start(latin1, tmp_path)

    assert execute(latin1, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_an_older_site_in_latin1_opens_and_refuses_what_it_cannot_store(
    latin1, tmp_path, monkeypatch
):
    with monkeypatch.context() as as_before:
        as_before.setattr(schema, "_require_utf8", lambda: None)
        start(latin1, tmp_path)

    with Running(tmp_path, latin1) as site:
        refused = site.call("POST", "/users", {"name": "花子"})

        assert (refused.status_code, refused.json["code"]) == (422, "unstorable-text")
        assert site.call("POST", "/users", {"name": "Éloïse"}).status_code == 201
