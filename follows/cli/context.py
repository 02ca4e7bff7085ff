from collections.abc import Iterator
from contextlib import contextmanager

import click
from flask import Flask

from follows.db.connection import current_database
from follows.factory import create_app
from follows.settings import Settings

MOUNTED_SETTINGS = "follows.settings"


def site_settings() -> Settings:
    """Under `flask follows`, those of the mounted site. Otherwise the environment's."""
    context = click.get_current_context(silent=True)
    return (context and context.meta.get(MOUNTED_SETTINGS)) or Settings.from_environment()


@contextmanager
def opened_site() -> Iterator[Flask]:
    """With its database created or migrated."""
    app = create_app(site_settings())
    with app.app_context(), current_database().watchdog.watching():
        yield app
