"""How each kind of database is reached and set up."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from follows.common.logs import first_line
from follows.db import url_options
from follows.db.dialects import LOCK_WAIT_SECONDS
from follows.errors import SetupError, needs_extra
from follows.settings import ServerAddress, Settings, addresses

_DRIVERS = {
    "sqlite": "sqlite",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
# A password may hold "@", so it ends at the first one that the rest of a URL follows.
_PASSWORD = re.compile(r"([\w+]+://[^:/]*:)(.*?)(@[^@/?]*/[^@/?]*(?:\?(?:[\w.-]+=.*)?)?)")
_SEVERAL_NODES = re.compile(r"([\w+]+://(?>(?:[^:/]*(?::[^@]*)?@)?))([^/?@]*,[^/?@]*)([/?].*)?")


def parse_url(text: str, name: str) -> URL:
    """The driver is always named, since SQLAlchemy's default depends on its version."""
    if parts := _PASSWORD.fullmatch(text):
        text = parts[1] + parts[2].replace("@", "%40") + parts[3]
    several = _SEVERAL_NODES.fullmatch(text)
    try:
        # SQLAlchemy reads one address only, so a list of them is kept whole in its place.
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
        if "@" in (url.host or ""):
            raise ValueError("must write each @ and / in its password as %40 and %2F")
        if cluster_nodes(url) and url.get_backend_name() != "mysql":
            raise ValueError("can name several servers only for a MariaDB Galera cluster")
        return url_options.translated(url)
    except ValueError as error:
        raise SetupError(f"{name} {error}.") from None


def refused_option(error: Exception) -> SetupError:
    """The URL's query goes to the driver as keyword arguments."""
    return SetupError(f"DATABASE_URL has an option that the driver refuses: {first_line(error)}.")


def cluster_nodes(url: URL) -> list[ServerAddress]:
    """Empty unless the URL names several servers."""
    return addresses(url.host, 3306) if url.host and "," in url.host else []


def database_url(settings: Settings) -> URL:
    if settings.database_url:
        return parse_url(settings.database_url, "DATABASE_URL")
    return URL.create("sqlite", database=str(settings.data_dir / "follows.db"))


def sqlite_path(url: URL) -> Path | None:
    return Path(url.database) if url.drivername == "sqlite" and url.database else None


def describe(url: URL, schema: str = "") -> str:
    """Safe to print: a password may stand in the query too."""
    if path := sqlite_path(url):
        return f"SQLite, {path}"
    text = url.set(drivername=url.get_backend_name(), query={}).render_as_string()
    if cluster_nodes(url):
        text = text.replace(f"[{url.host}]", url.host or "")
    return f"{text}, schema {schema}" if schema else text


def engine_options(url: URL, schema: str = "") -> dict[str, Any]:
    """Refuses a URL whose driver is not installed."""
    options: dict[str, Any] = {
        # A lone read is then one round trip. Transactions say BEGIN themselves.
        "isolation_level": "AUTOCOMMIT",
        # Closing a connection has already ended its transaction.
        "pool_reset_on_return": None,
        "pool_size": 8,
        "max_overflow": 24,
        "pool_timeout": LOCK_WAIT_SECONDS,
        "hide_parameters": True,
    }
    if schema and url.get_backend_name() != "postgresql":
        raise SetupError(
            f"FOLLOWS_DATABASE_SCHEMA works only on PostgreSQL, and not here ({describe(url)}). "
            "Name a PostgreSQL database in FOLLOWS_DATABASE_URL, or unset the schema."
        )
    if schema:
        options["execution_options"] = {"schema_translate_map": {None: schema}}
    if sqlite_path(url):
        return options | {
            # Each connection has a cache of pages, and the one that was used last is the warmest.
            "pool_use_lifo": True,
            # A list that a statement uses several times then counts once against SQLite's limit.
            "paramstyle": "named",
            "connect_args": {"timeout": LOCK_WAIT_SECONDS, "cached_statements": 512},
        }
    with needs_extra("mysql" if url.get_backend_name() == "mysql" else "postgresql"):
        import_module(url.get_driver_name())
    return options | {"connect_args": url_options.connect_arguments(url)}
