"""The database of a temporary site. A test suite makes hundreds, so a process migrates only one."""

import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from alembic import command

from follows.db import engines
from follows.db.models import db
from follows.factory import create_bare_app
from follows.settings import Settings


def lay_database(settings: Settings) -> None:
    """Puts an empty database into a new data folder, unless the settings name another."""
    if not settings.database_url and not (path := _file(settings)).exists():
        path.write_bytes(_empty_database())


@cache
def _empty_database() -> bytes:
    with tempfile.TemporaryDirectory(prefix="follows-") as folder:
        settings = Settings(data_dir=Path(folder), mounted=True)
        app = create_bare_app(settings)
        with app.app_context():
            command.upgrade(app.extensions["migrate"].migrate.get_config(), "head")
            db.engine.dispose()
        with closing(sqlite3.connect(_file(settings))) as connection:
            return connection.serialize()


def _file(settings: Settings) -> Path:
    return Path(engines.database_url(settings).database or "")
