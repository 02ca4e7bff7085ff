"""Brings the schema up to date, once, however many processes start together."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from alembic import command
from alembic.script import ScriptDirectory
from flask import current_app
from sqlalchemy import Column, MetaData, String, Table, inspect, select, text
from sqlalchemy.exc import DBAPIError

from follows.common.logs import first_line, root_cause
from follows.db import engines, faults, own_schema
from follows.db.connection import Connection, current_database, sql
from follows.db.faults import ReadOnly
from follows.db.models import Base
from follows.db.servers import grants
from follows.db.sqlite import files
from follows.db.sqlite.file_locks import file_lock
from follows.errors import SetupError, Unavailable

# How long to wait for another process's migration.
LOCK_WAIT_SECONDS = 600

_TRY_LOCK = {
    "mysql": "SELECT GET_LOCK(CONCAT('follows.', SHA2(DATABASE(), 224)), 0)",
    # A transaction's lock, since one of the session would stay behind in a pooler.
    "postgresql": f"SELECT pg_try_advisory_xact_lock({int.from_bytes(b'follows')})",
}
_REVISION = select(Table("alembic_version", MetaData(), Column("version_num", String)))
_SQLITE_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
_OF_EXTENSIONS = text(
    "SELECT relname FROM pg_class JOIN pg_depend ON objid = pg_class.oid"
    " WHERE classid = 'pg_class'::regclass AND deptype = 'e'"
)


def ensure_current(*, migrate: bool) -> None:
    with locked(create=migrate):
        revision = migratable_revision()
        if revision == known_revisions()[0]:
            _revoke_public_access()
            return
        # The migration lock holds on one node only, so on Galera every node would migrate at once.
        if not migrate or current_database().is_galera:
            raise SetupError(
                f"The schema of the database ({_where()}) is behind. Run: follows db upgrade"
            )
        try:
            command.upgrade(current_app.extensions["migrate"].migrate.get_config(), "head")
        except Exception as error:
            cause = first_line(root_cause(error))
            raise SetupError(f"Cannot migrate the database ({_where()}): {cause}.") from error
        report_upgrade(revision)


@contextmanager
def locked(*, create: bool) -> Iterator[None]:
    """Holds the migration lock. With `create`, a missing SQLite file or schema is made."""
    with ExitStack() as held:
        try:
            _require_sqlite_file(create)
            held.enter_context(_migration_lock())
            if create and (database := current_database()).schema:
                own_schema.create_if_missing(database.engine, database.schema)
        except TimeoutError:
            raise SetupError(
                f"Another process has held the migration lock of the database ({_where()}) for "
                f"{LOCK_WAIT_SECONDS} s. Let it finish, or end it if it is stuck."
            ) from None
        except (Unavailable, OSError, DBAPIError) as error:
            raise _cannot_open(root_cause(error)) from error
        except (TypeError, ValueError) as error:
            raise engines.refused_option(error) from error
        yield


def known_revisions() -> list[str]:
    """Newest first."""
    scripts = ScriptDirectory(current_app.extensions["migrate"].directory)
    return [script.revision for script in scripts.walk_revisions()]


def migratable_revision() -> str | None:
    """Returns None for an empty database. Refuses one that is another program's, or too new."""
    database = current_database()
    tables = inspect(database.engine).get_table_names(database.schema or None)
    revision: str | None = sql.scalar(_REVISION) if "alembic_version" in tables else None
    # Another program's migrations may be numbered as ours are.
    if revision is not None and "log_state" in tables:
        refuse_unknown(revision, f"The database ({_where()})")
        return revision
    others = set(tables) - _tables_of_extensions() - (set() if revision else {"alembic_version"})
    _refuse_any(others)
    return None


def _refuse_any(others: set[str]) -> None:
    if taken := sorted(others, reverse=True):
        on_postgresql = current_database().dialect == "postgresql"
        or_a_schema = " or a FOLLOWS_DATABASE_SCHEMA of its own" if on_postgresql else ""
        raise SetupError(
            f"The database ({_where()}) already has a table named {taken[0]}. Give Follows an "
            f"empty database{or_a_schema}, and bring existing data in with: follows import"
        )
    _require_utf8()


def _require_utf8() -> None:
    """Only PostgreSQL has one encoding for a whole database."""
    if current_database().dialect == "postgresql":
        encoding = sql.scalar(text("SHOW server_encoding"))
        if encoding != "UTF8":
            raise SetupError(
                f"The database ({_where()}) is in {encoding}, which cannot hold every name. Make "
                "one with: CREATE DATABASE follows ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"
            )


def _revoke_public_access() -> None:
    """Migrations do this too. But a dump that was restored on Supabase has been granted anew."""
    database = current_database()
    if database.dialect == "postgresql":
        # A site must still start while its database is read-only.
        with closing(Connection(database)) as connection, suppress(ReadOnly):
            grants.revoke_public_access(connection.execute, Base.metadata.tables)


def _tables_of_extensions() -> set[str]:
    """A new database of a PostgreSQL provider may hold these, such as PostGIS's."""
    on_postgresql = current_database().dialect == "postgresql"
    return set(sql.column(_OF_EXTENSIONS)) if on_postgresql else set()


def refuse_unknown(revision: str, subject: str) -> None:
    if revision not in known_revisions():
        raise SetupError(
            f"{subject} was written by a newer release of Follows, or by another program: its "
            f"schema revision is {revision}. Upgrade Follows, or restore an older backup."
        )


def report_upgrade(earlier_revision: str | None) -> None:
    done = "Upgraded" if earlier_revision else "Created"
    print(f"{done} the database: {_where()}", file=sys.stderr)


def _where() -> str:
    database = current_database()
    return engines.describe(database.engine.url, database.schema)


def _cannot_open(cause: BaseException) -> SetupError:
    if faults.is_damage(cause):
        advice = "If it is damaged, put a backup back with: follows restore FILE"
    else:
        advice = "Check DATABASE_URL and FOLLOWS_DATA_DIR."
    return SetupError(f"Cannot open the database ({_where()}): {first_line(cause)}. {advice}")


def _require_sqlite_file(create: bool) -> None:
    path = current_database().sqlite_path
    if path is None:
        return
    if path.exists():
        # Our own connections would change the journal mode of another program's file.
        with suppress(sqlite3.Error), files.opened(path) as connection:
            tables = {name for (name,) in connection.execute(_SQLITE_TABLES)}
            if "log_state" not in tables:
                _refuse_any(tables - {"alembic_version", "sqlite_sequence"})
        return
    if not create:
        raise SetupError(f"There is no database at {path}. Create one with: follows db upgrade")
    # It holds password hashes and the secret key.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


@contextmanager
def _migration_lock() -> Iterator[None]:
    database = current_database()
    if path := database.sqlite_path:
        with file_lock(path.with_name(path.name + "-migration"), LOCK_WAIT_SECONDS):
            Connection(database).close()
            yield
        return
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with closing(Connection(database)) as connection:
        try:
            while time.monotonic() < deadline:
                with connection.transaction(long=True):
                    if connection.execute(_TRY_LOCK[database.dialect])[0][0]:
                        yield
                        return
                time.sleep(0.1)
            raise TimeoutError
        finally:
            # This frees MySQL's lock.
            connection.discard()
