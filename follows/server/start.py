"""Gets the site ready to serve, and hands it to the server processes."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from follows.cache import private_server
from follows.common.logs import log
from follows.db import engines
from follows.db.models import db
from follows.demo import community
from follows.factory import create_app
from follows.server import address, greeting
from follows.server.processes import Processes
from follows.settings import Settings


def run(
    settings: Settings, listener: socket.socket, workers: int, threads: int, *, migrate: bool
) -> None:
    claimed = address.of_listener(listener)
    with _redis_url(settings) as redis_url:
        app = create_app(replace(settings, redis_url=redis_url), migrate=migrate)
        with app.app_context():
            if settings.demo:
                community.ensure_populated()
            # Before the greeting tries Redis, so that the reason for a failure is logged.
            log.setLevel(logging.INFO)
            message = greeting.compose(settings, claimed)
            # The server processes must not share connections.
            db.engine.dispose()
        address.remember(settings, claimed)
        Processes(app, listener, workers, threads).run(when_ready=lambda: click.echo(message))


@contextmanager
def _redis_url(settings: Settings) -> Iterator[str]:
    if settings.redis_url is None and engines.sqlite_path(engines.database_url(settings)):
        with private_server.running(settings.data_dir) as url:
            yield url
    else:
        yield settings.redis_url or ""
