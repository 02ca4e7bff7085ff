"""Sites to measure, on servers with their default, durable settings. All are on loopback."""

import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

import click
from flask import Flask

from benchmarks import graphs
from follows.factory import create_app
from follows.operations import closing
from follows.settings import Settings
from tests.support import servers
from tests.support.processes import Served, run_follows

NAMES = {"sqlite": "SQLite", "mariadb": "MariaDB", "postgresql": "PostgreSQL"}
ENGINES = tuple(NAMES)
# The others read through the system's cache. MariaDB has only its own, of 128 MB unless told.
BUFFER_POOL = "--innodb-buffer-pool-size=4G"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

engines_argument = click.argument("engines", nargs=-1, type=click.Choice(ENGINES))


def command(main: Callable[..., None]) -> click.Command:
    """Makes a command that stops its servers and removes its files when it is interrupted."""

    def stop(*_: object) -> None:
        # A second signal would cut the cleaning up short.
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    @wraps(main)
    def run(**options: Any) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, stop)
        main(**options)

    return click.command()(run)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="follows-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def databases(engine: str, *mariadb_options: str) -> Iterator[Callable[[], str]]:
    """Yields a function that makes an empty database on one server, and returns its URL."""
    names = (f"follows{number}" for number in count(1))
    if engine == "sqlite":
        with scratch_folder() as folder:
            yield lambda: f"sqlite:///{folder}/{next(names)}.db"
    else:
        server = servers.MariaDB(*mariadb_options) if engine == "mariadb" else servers.PostgreSQL()
        with server:
            yield lambda: server.create_database(next(names))


@contextmanager
def empty_database(engine: str, *mariadb_options: str) -> Iterator[str]:
    """Yields its URL."""
    with databases(engine, *mariadb_options) as new_database:
        yield new_database()


def load(database_url: str, rows: int) -> None:
    """Imports the generated graph."""
    with scratch_folder() as folder:
        follows, names = graphs.generate(folder, rows)
        # An import that is killed leaves its scratch files, so they go in this folder too.
        env = {"DATABASE_URL": database_url, "REDIS_URL": "", "TMPDIR": folder}
        run_follows("import", follows, "--names", names, env=env, check=True, timeout=None)


@contextmanager
def inside(database_url: str) -> Iterator[Flask]:
    """For calling the product's code directly."""
    app = create_app(Settings(database_url=database_url, redis_url=""))
    try:
        with app.app_context():
            yield app
    finally:
        closing.close(app)


@contextmanager
def served(database_url: str, with_redis: bool, *options: str, **settings: str) -> Iterator[Any]:
    """`follows serve` with two workers. The result has the Redis server as `redis`, or None."""
    with ExitStack() as running:
        redis = running.enter_context(servers.Redis()) if with_redis else None
        env = {"DATABASE_URL": database_url, "REDIS_URL": redis.url if redis else ""}
        server = running.enter_context(Served(*options, env=env | settings))
        server.redis = redis
        yield server


def print_row(*cells: object, heading: bool = False) -> None:
    click.echo("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + "---|" * len(cells)) * heading)
