from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import click
from flask import Flask

from follows.db import engines, schema
from follows.db.connection import current_database
from follows.db.models import db
from follows.errors import SetupError
from follows.factory import create_app, create_bare_app
from follows.settings import Settings

MOUNTED_SETTINGS = "follows.settings"


def site_settings() -> Settings:
    """Under `flask follows`, those of the mounted site. Otherwise the environment's."""
    context = click.get_current_context(silent=True)
    return (context and context.meta.get(MOUNTED_SETTINGS)) or Settings.from_environment()


@contextmanager
def opened_site(if_missing: Literal["refuse", "create", "pretend"] = "refuse") -> Iterator[Flask]:
    """Opens the site, and migrates its database.

    Where there is no site, the likely cause is a wrong folder or variable. So only a command that
    can be a site's first creates one. With "pretend", an empty temporary site takes its place.
    """
    settings = site_settings()
    with ExitStack() as stack:
        if if_missing != "create" and not has_site(settings):
            if if_missing == "refuse":
                raise _no_site(settings)
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="follows-")))
            settings = replace(
                settings, data_dir=folder, database_url="", database_schema="", redis_url=""
            )
            # It would say that it has created a database.
            with redirect_stderr(StringIO()):
                create_app(settings)
        app = create_app(settings)
        with app.app_context(), current_database().watchdog.watching():
            yield app


def has_site(settings: Settings) -> bool:
    path = engines.sqlite_path(engines.database_url(settings))
    if path and not path.exists():
        return False
    with create_bare_app(settings).app_context():
        try:
            with schema.locked(create=False):
                return schema.migratable_revision() is not None
        finally:
            db.engine.dispose()


def _no_site(settings: Settings) -> SetupError:
    where = engines.describe(engines.database_url(settings), settings.database_schema)
    return SetupError(
        f"There is no site in the database ({where}), so nothing was done. Check the current "
        "folder, FOLLOWS_DATA_DIR and DATABASE_URL."
    )
