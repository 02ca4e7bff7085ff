"""Sites to measure, on servers with their default, durable settings. All are on loopback."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
from flask import Flask

from benchmarks import graphs
from benchmarks.release import PRESENT, Version
from follows.db.models import db
from follows.factory import create_app
from follows.settings import Settings
from tests.support import servers
from tests.support.processes import Served, run_follows

ENGINES = ("sqlite", "mariadb", "postgresql")

engines_argument = click.argument("engines", nargs=-1, type=click.Choice(ENGINES))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="follows-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def empty_database(engine: str, *mariadb_options: str) -> Iterator[str]:
    """Its URL."""
    if engine == "sqlite":
        with scratch_folder() as folder:
            yield f"sqlite:///{folder}/follows.db"
    else:
        server = servers.MariaDB(*mariadb_options) if engine == "mariadb" else servers.PostgreSQL()
        with server:
            yield server.create_database("follows")


@contextmanager
def loaded_database(
    engine: str, rows: int, more_fans: int = 0, *mariadb_options: str, version: Version = PRESENT
) -> Iterator[str]:
    """To spare the wait, BENCHMARK_DATABASE_URL names one that holds this graph already.

    BENCHMARK_RELEASE_DATABASE_URL does the same for the release.
    """
    name = "BENCHMARK_DATABASE_URL" if version == PRESENT else "BENCHMARK_RELEASE_DATABASE_URL"
    if given := os.environ.get(name):
        yield given
        return
    with empty_database(engine, *mariadb_options) as url:
        with scratch_folder() as folder:
            follows, names = graphs.generate(folder, rows, more_fans)
            env = {"DATABASE_URL": url, "REDIS_URL": ""}
            arguments = ("import", follows, "--names", names)
            run_follows(*arguments, program=version.follows, env=env, check=True, timeout=None)
        yield url


@contextmanager
def inside(database_url: str) -> Iterator[Flask]:
    """For calling the product's code directly."""
    app = create_app(Settings(database_url=database_url, redis_url=""))
    with app.app_context():
        try:
            yield app
        finally:
            db.engine.dispose()


@contextmanager
def served(
    database_url: str, with_redis: bool, *options: str, version: Version = PRESENT, **settings: str
) -> Iterator[Any]:
    """`follows serve` with two workers. The result has the Redis server as `redis`, or None."""
    with ExitStack() as running:
        redis = running.enter_context(servers.Redis()) if with_redis else None
        env = {"DATABASE_URL": database_url, "REDIS_URL": redis.url if redis else ""}
        server = running.enter_context(
            Served(*options, env=env | settings, program=version.follows)
        )
        server.redis = redis
        yield server


def print_row(*cells: object, heading: bool = False) -> None:
    click.echo("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + "---|" * len(cells)) * heading)
