from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask

from follows.db.connection import current_database
from follows.factory import create_app


@contextmanager
def opened_site() -> Iterator[Flask]:
    """The site that the environment names, with its database created or migrated."""
    app = create_app()
    with app.app_context(), current_database().watchdog.watching():
        yield app
