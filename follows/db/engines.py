"""How each kind of database is reached and set up."""

import re
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from follows.common.logs import first_line
from follows.db import url_options
from follows.errors import SetupError
from follows.settings import Address, Settings, addresses

LOCK_WAIT_SECONDS = 5
# A server ends the transaction of a process that has said nothing for this long, and so frees
# the locks of one that was stopped or cut off.
IDLE_TRANSACTION_SECONDS = 10
# MySQL, unlike MariaDB, can only end a silent connection, in a transaction or not.
IDLE_CONNECTION_SECONDS = 60
WAL_BYTES = 32 << 20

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
        return url_options.translated(url)
    except ValueError as error:
        raise SetupError(f"{name} {error}.") from None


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
    if sqlite_path(url):
        options["paramstyle"] = "named"
        options["connect_args"] = {"timeout": LOCK_WAIT_SECONDS, "cached_statements": 512}
    else:
        options["connect_args"] = url_options.connect_arguments(url)
    return options


_POSTGRESQL_SETTINGS = (
    f"lock_timeout = '{LOCK_WAIT_SECONDS}s'",
    f"idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s'",
    "jit = off",
    # With old statistics it would walk the users in id order to find the owner of one key.
    "enable_mergejoin = off",
)
# A pooler lends PostgreSQL's connections to others too, so there the settings are made for each
# transaction. Sent with its BEGIN, they cost no round trip.
_FOR_A_POOLER = "".join(f"; SET LOCAL {setting}" for setting in _POSTGRESQL_SETTINGS)

# MySQL takes /*M! ... */ for a comment, and MariaDB runs it.
ON_CONNECT = {
    "sqlite": [
        "PRAGMA journal_mode = WAL",
        # For migrations. Other writes choose as they begin.
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        f"PRAGMA journal_size_limit = {WAL_BYTES}",
    ],
    "mysql": [
        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
        f"SET innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS},"
        # The wait for a whole table, which is otherwise a day or a year.
        f" lock_wait_timeout = {LOCK_WAIT_SECONDS},"
        f" wait_timeout = {IDLE_CONNECTION_SECONDS},"
        f" /*M! wait_timeout = DEFAULT, idle_transaction_timeout = {IDLE_TRANSACTION_SECONDS}, */"
        # Trying each id of a list on each index takes five times as long as the query.
        " eq_range_index_dive_limit = 10",
    ],
    "postgresql": ["; ".join(f"SET {setting}" for setting in _POSTGRESQL_SETTINGS)],
    "pooler": [],
}

BEGIN_WRITE = {
    # The last write may have left it at NORMAL, which loses the last commits in a power cut.
    "sqlite": ["PRAGMA synchronous = FULL", "BEGIN IMMEDIATE"],
    "mysql": ["START TRANSACTION"],
    "postgresql": ["BEGIN ISOLATION LEVEL READ COMMITTED"],
    "pooler": [f"BEGIN ISOLATION LEVEL READ COMMITTED{_FOR_A_POOLER}"],
}
# The commit does not wait for the disk, so the caller must, before it answers.
BEGIN_UNSYNCED = BEGIN_WRITE | {"sqlite": ["PRAGMA synchronous = NORMAL", "BEGIN IMMEDIATE"]}

BEGIN_SNAPSHOT = {
    "sqlite": ["BEGIN"],
    "mysql": [
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    "pooler": [f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{_FOR_A_POOLER}"],
}

# Run inside a transaction that may rightly take hours, and pause between its statements.
NO_TIME_LIMITS = {
    "sqlite": [],
    "mysql": ["SET /*M! idle_transaction_timeout = 0, */ wait_timeout = 86400"],
    "postgresql": [
        "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
    ],
}

# Whether it is read-only, and then what tells this run of this server from any other.
WHICH_SERVER = {
    # The upper bits of a short UUID are the server's id and the time of its start.
    "mysql": sqlalchemy.text("SELECT @@read_only, @@hostname, @@port, UUID_SHORT() >> 24"),
    "postgresql": sqlalchemy.text(
        "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean,"
        " extract(epoch FROM pg_postmaster_start_time()), oid"
        " FROM pg_database WHERE datname = current_database()"
    ),
}


def is_damage(error: BaseException) -> bool:
    """An SQLite file that is corrupt, or no database at all."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
