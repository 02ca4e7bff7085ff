"""How each kind of database is reached and set up."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from follows.errors import SetupError
from follows.logs import first_line
from follows.settings import Address, Settings, addresses

LOCK_WAIT_SECONDS = 5
CONNECT_SECONDS = 2

_DRIVERS = {
    "sqlite": "sqlite",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
_SEVERAL_HOSTS = re.compile(r"([\w+]+://(?>(?:[^:/]*(?::[^@]*)?@)?))([^/?@]*,[^/?@]*)([/?].*)?")


def parse_url(text: str, name: str) -> URL:
    """Plain URLs get the drivers that install without a compiler."""
    several = _SEVERAL_HOSTS.fullmatch(text)
    try:
        # SQLAlchemy reads one host only, so a list of them is kept whole in its place.
        url = make_url(several.expand(r"\1\3")).set(host=several[2]) if several else make_url(text)
        url = url.set(drivername=_DRIVERS[url.drivername.partition("+")[0]])
    except (ArgumentError, KeyError, ValueError):
        raise SetupError(
            f"{name} must be a URL that starts with sqlite://, mysql://, mariadb:// or "
            "postgresql://."
        ) from None
    if not url.database or url.database == ":memory:":
        raise SetupError(f"{name} must end with the name of a database, or the path of a file.")
    if url.drivername == "sqlite":
        return url.set(database=str(Path(url.database).resolve()))
    try:
        if cluster_nodes(url) and url.get_backend_name() != "mysql":
            raise ValueError("can name several hosts only for a MariaDB Galera cluster")
    except ValueError as error:
        raise SetupError(f"{name} {error}.") from None
    return url


def refused_option(error: Exception) -> SetupError:
    """The URL's query goes to the driver as keyword arguments."""
    return SetupError(f"DATABASE_URL has an option that the driver refuses: {first_line(error)}.")


def cluster_nodes(url: URL) -> list[Address]:
    """Empty unless the URL names several hosts."""
    return addresses(url.host, 3306) if url.host and "," in url.host else []


def database_url(settings: Settings) -> URL:
    if settings.database_url:
        return parse_url(settings.database_url, "DATABASE_URL")
    return URL.create("sqlite", database=str(settings.data_dir / "follows.db"))


def sqlite_path(url: URL) -> Path | None:
    return Path(url.database) if url.drivername == "sqlite" and url.database else None


def describe(url: URL) -> str:
    """Safe to print: a password may stand in the query too."""
    if path := sqlite_path(url):
        return f"SQLite, {path}"
    text = url.set(drivername=url.get_backend_name(), query={}).render_as_string()
    return text.replace(f"[{url.host}]", url.host or "") if cluster_nodes(url) else text


def engine_options(url: URL) -> dict[str, Any]:
    # A lone read is then one round trip. Transactions say BEGIN themselves.
    options: dict[str, Any] = {
        "isolation_level": "AUTOCOMMIT",
        "pool_reset_on_return": None,
        "pool_size": 8,
        "max_overflow": 24,
        "pool_timeout": LOCK_WAIT_SECONDS,
        "pool_use_lifo": True,
        "hide_parameters": True,
        "paramstyle": "pyformat",
    }
    match url.get_backend_name():
        case "sqlite":
            options["paramstyle"] = "named"
            options["connect_args"] = {"timeout": LOCK_WAIT_SECONDS, "cached_statements": 512}
        case "mysql":
            options["connect_args"] = {"connect_timeout": CONNECT_SECONDS, "charset": "utf8mb4"}
        case _:
            options["connect_args"] = {
                "connect_timeout": CONNECT_SECONDS,
                "client_encoding": "utf8",
            }
    return options


ON_CONNECT = {
    "sqlite": [
        "PRAGMA journal_mode = WAL",
        # NORMAL would lose the last commits in a power cut.
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        "PRAGMA journal_size_limit = 67108864",
    ],
    "mysql": [
        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
        f"SET SESSION innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS}",
        # Trying each id of a list on each index takes five times as long as the query.
        "SET SESSION eq_range_index_dive_limit = 10",
    ],
    "postgresql": [
        f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'",
        "SET jit = off",
        # With old statistics it would walk the users in id order to find the owner of one key.
        "SET enable_mergejoin = off",
    ],
}

BEGIN_WRITE = {
    "sqlite": ["BEGIN IMMEDIATE"],
    "mysql": ["START TRANSACTION"],
    "postgresql": ["BEGIN ISOLATION LEVEL READ COMMITTED"],
}

BEGIN_SNAPSHOT = {
    "sqlite": ["BEGIN"],
    "mysql": [
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
}

_MYSQL_CONFLICTS = (1020, 1062, 1205, 1213)
_POSTGRESQL_CONFLICTS = ("23505", "40001", "40P01", "55P03")
_SQLITE_CONFLICTS = ("SQLITE_BUSY", "SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY")
# A Galera node that is out of its cluster, and a server that is shutting down.
_MYSQL_LEAVING = (1047, 1053)


def is_conflict(error: Exception) -> bool:
    """A deadlock, a lock timeout or a lost race for a unique value: running again settles it."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "").startswith(_SQLITE_CONFLICTS)
    code = error.args[0] if error.args else None
    return code in _MYSQL_CONFLICTS or getattr(error, "sqlstate", None) in _POSTGRESQL_CONFLICTS


def is_leaving(error: Exception) -> bool:
    """The connection is still open, but of no more use."""
    return bool(error.args) and error.args[0] in _MYSQL_LEAVING


def is_timeout(error: Exception) -> bool:
    """Of a failure to connect. PyMySQL wraps the socket's error, and psycopg has a class."""
    causes = (error.__context__, getattr(error, "original_exception", None))
    timed_out = any(isinstance(cause, TimeoutError) for cause in causes)
    return timed_out or type(error).__name__ == "ConnectionTimeout"


def is_damage(error: BaseException) -> bool:
    """An SQLite file that is corrupt, or no database at all."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
