import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager

import flask_migrate
import pytest
from sqlalchemy import inspect

from follows import factory
from follows.common.paths import bundled
from follows.db import schema
from follows.db.models import Base, db
from follows.errors import SetupError
from follows.settings import Settings
from tests.operations.live import Api
from tests.support.processes import Served, run_follows

pytestmark = [pytest.mark.slow, pytest.mark.every_database]

LATER_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{head}"

def upgrade():
    for table in ("users", "api_keys"):
        with op.batch_alter_table(table) as batch:
            batch.alter_column("name", type_=sa.String(200), existing_nullable=False)
    {last_step}
"""


@contextmanager
def opened(url):
    """Without migrating."""
    with factory.create_bare_app(Settings(database_url=url)).app_context():
        try:
            yield
        finally:
            db.engine.dispose()


def execute(statement):
    with db.engine.connect() as connection:
        result = connection.exec_driver_sql(statement)
        return result.scalars().all() if result.returns_rows else None


def shape():
    """Alembic's own comparison overlooks checks, defaults and table options."""
    inspector = inspect(db.engine)
    parts = ("columns", "pk_constraint", "foreign_keys", "indexes", "check_constraints")
    found = {
        (table, part): described
        for part in parts
        for (_, table), described in getattr(inspector, f"get_multi_{part}")().items()
    }
    for table in Base.metadata.tables:
        if db.engine.name == "sqlite":
            (text,) = execute(f"SELECT sql FROM sqlite_master WHERE name = '{table}'")
            found[table, "options"] = ["AUTOINCREMENT" in text, "WITHOUT ROWID" in text]
        elif db.engine.name == "mysql":
            found[table, "options"] = inspector.get_table_options(table)
    return {key: plain(value) for key, value in found.items() if key[0] != "alembic_version"}


def plain(value):
    """Comparable, and blind to the order in which columns and constraints were added."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        return sorted(map(plain, value), key=lambda part: part["name"])
    return str(value) if hasattr(value, "compile") else value


def test_the_migrations_build_what_the_models_describe(new_database):
    with opened(new_database()):
        schema.ensure_current(migrate=True)
        flask_migrate.check()
        migrated = shape()
    with opened(new_database()):
        Base.metadata.create_all(db.engine)

        assert shape() == migrated


def test_two_servers_that_start_together_migrate_once(empty_database):
    env = {"DATABASE_URL": empty_database, "REDIS_URL": ""}
    servers = [Served("--open-api", env=env, workers=1) for _ in range(2)]

    with ExitStack() as running:
        with ThreadPoolExecutor() as pool:
            list(pool.map(running.enter_context, servers))

        assert sum(server.output.count("Created the database") for server in servers) == 1
        assert [Api(server.url).new_user() for server in servers] == [1, 2]


def test_a_migration_waits_for_whoever_holds_the_lock(empty_database):
    def migrate():
        with opened(empty_database):
            schema.ensure_current(migrate=True)
            return schema.migratable_revision()

    with ThreadPoolExecutor() as pool, opened(empty_database):
        with schema.locked(create=True):
            migration = pool.submit(migrate)
            wait([migration], timeout=1)

            assert inspect(db.engine).get_table_names() == []
        assert migration.result() == schema.known_revisions()[0]


def test_a_database_of_a_newer_release_is_refused_and_left_alone(empty_database):
    with opened(empty_database):
        schema.ensure_current(migrate=True)
        execute("UPDATE alembic_version SET version_num = '9999'")

        done = run_follows("serve", "--port", 0, env={"DATABASE_URL": empty_database})

        assert done.returncode == 1
        (line,) = done.stderr.splitlines()
        assert "newer release" in line
        assert execute("SELECT version_num FROM alembic_version") == ["9999"]


def test_the_tables_of_another_program_are_left_alone(empty_database):
    with opened(empty_database):
        execute("CREATE TABLE users (email VARCHAR(50))")

        with pytest.raises(SetupError, match="already has a table named users"):
            schema.ensure_current(migrate=True)

        assert inspect(db.engine).get_table_names() == ["users"]


@pytest.fixture
def next_release(empty_database, tmp_path, monkeypatch):
    """Fills the database, and gives a function that adds a revision to a copy of the migrations."""
    with opened(empty_database):
        schema.ensure_current(migrate=True)
        head = schema.known_revisions()[0]
        execute("INSERT INTO users (handle, name, created_at) VALUES ('ada', 'Ada', 0)")
        execute("INSERT INTO api_keys (digest, name, created_at) VALUES ('k', 'app', 0)")
        execute("INSERT INTO sessions (digest, user_id, key_id, expires_at) VALUES ('s', 1, 1, 0)")
    copy = shutil.copytree(bundled("migrations"), tmp_path / "migrations")
    monkeypatch.setattr(factory, "bundled", lambda folder: tmp_path / folder)

    def add_revision(last_step=""):
        text = LATER_REVISION.format(head=head, last_step=last_step)
        (copy / "versions" / "later.py").write_text(text)

    return add_revision


def test_an_upgrade_waits_for_permission_and_keeps_the_rows(empty_database, next_release, capsys):
    next_release()

    with opened(empty_database):
        with pytest.raises(SetupError, match="Run: follows db upgrade"):
            schema.ensure_current(migrate=False)
        schema.ensure_current(migrate=True)

        assert "Upgraded the database" in capsys.readouterr().err
        assert schema.migratable_revision() == "later"
        assert execute("SELECT user_id FROM sessions") == [1]


def test_an_upgrade_that_fails_is_undone_where_the_database_can(empty_database, next_release):
    next_release(last_step="raise RuntimeError('halfway')")

    with opened(empty_database):
        before = shape()

        with pytest.raises(SetupError, match="halfway"):
            schema.ensure_current(migrate=True)

        assert schema.migratable_revision() != "later"
        assert (shape() == before) is (db.engine.name != "mysql")
