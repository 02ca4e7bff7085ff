"""Brings the schema up to date, once, however many processes start together."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from alembic import command
from alembic.script import ScriptDirectory
from flask import current_app
from sqlalchemy import String, column, inspect, select, table

from follows.db import engines
from follows.db.connection import Connection, current_database, sql
from follows.db.models import Base
from follows.db.writer_queue import file_lock
from follows.errors import SetupError, Unavailable
from follows.logs import first_line

_ADVISORY_LOCK = 0x666F6C6C6F7773


def ensure_current(*, migrate: bool) -> None:
    url = current_database().engine.url
    try:
        _create_sqlite_file(migrate)
        with _migration_lock():
            _upgrade(migrate)
    except (Unavailable, OSError) as error:
        cause = first_line(error.__cause__ or error)
        raise SetupError(
            f"Cannot open the database ({engines.describe(url)}): {cause}. "
            "Check DATABASE_URL and FOLLOWS_DATA_DIR."
        ) from error


def known_revisions() -> list[str]:
    """Newest first."""
    scripts = ScriptDirectory(current_app.extensions["migrate"].directory)
    return [script.revision for script in scripts.walk_revisions()]


def _upgrade(migrate: bool) -> None:
    engine = current_database().engine
    tables = inspect(engine).get_table_names()
    versions = select(column("version_num", String)).select_from(table("alembic_version"))
    revision = sql.scalar(versions) if "alembic_version" in tables else None
    known = known_revisions()
    if revision == known[0]:
        return
    where = engines.describe(engine.url)
    if revision is not None and revision not in known:
        raise SetupError(
            f"The database ({where}) was written by a newer release of Follows, or by another "
            f"program: its schema revision is {revision}. Upgrade Follows, or restore a backup."
        )
    if not migrate:
        raise SetupError(f"The schema of the database ({where}) is behind. Run: follows db upgrade")
    if revision is None and (taken := sorted(set(tables) & set(Base.metadata.tables))):
        raise SetupError(
            f"The database ({where}) already has a table named {taken[0]}. Give Follows an empty "
            "database, and bring existing data in with: follows import"
        )
    command.upgrade(current_app.extensions["migrate"].migrate.get_config(), "head")
    print(f"{'Upgraded' if revision else 'Created'} the database: {where}", file=sys.stderr)


def _create_sqlite_file(migrate: bool) -> None:
    path = engines.sqlite_path(current_database().engine.url)
    if path is None or path.exists():
        return
    if not migrate:
        raise SetupError(f"There is no database at {path}. Create one with: follows db upgrade")
    # It holds password hashes and the secret key.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


@contextmanager
def _migration_lock() -> Iterator[None]:
    database = current_database()
    if path := engines.sqlite_path(database.engine.url):
        with file_lock(path.with_name(path.name + "-migration")):
            Connection(database).close()
            yield
        return
    try_lock = {
        "mysql": "SELECT GET_LOCK(CONCAT('follows.', MD5(DATABASE())), 0)",
        "postgresql": f"SELECT pg_try_advisory_lock({_ADVISORY_LOCK})",
    }[database.dialect]
    with closing(Connection(database)) as connection:
        try:
            while not connection.execute(try_lock)[0][0]:
                time.sleep(0.1)
            yield
        finally:
            # Closing the connection frees the lock.
            connection.pooled.invalidate()
