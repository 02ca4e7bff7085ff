"""The prefix of the site's keys in Redis, which no copy of the database may share.

A copy holds the same rows as its original, so the rows alone cannot tell the two apart. The site's
row therefore records the *location* for which its namespace was drawn: the SQLite file, or the
table in one run of a database server. A process that finds the row at any other location draws a
new namespace before it uses Redis. Other servers of the site read that row, whichever URL or Galera
node they use, but the original of a copy never does.
"""

import hashlib
import secrets
import socket
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Select, literal_column, select, update

from follows.cache import markers
from follows.db import going_back
from follows.db.connection import Connection, Reader, current_database, sql, write
from follows.db.models import SiteState
from follows.errors import Unavailable

if TYPE_CHECKING:
    from follows.cache.client import Client

# Servers that are running take up a new namespace at their worker's next pass.
HAND_OVER_SECONDS = 0.4
# The nodes of a Galera cluster are several locations of one database.
MOST_GALERA_NODES = 24

_LOCATION = {
    "sqlite": [],
    "mysql": [
        "@@hostname",
        "@@port",
        # The upper bits of a short UUID are the server's id and the time of its start.
        "UUID_SHORT() >> 24",
        "DATABASE()",
        "(SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables"
        " WHERE table_schema = DATABASE() AND table_name = 'site')",
    ],
    "postgresql": [
        "extract(epoch FROM pg_postmaster_start_time())",
        "(SELECT oid FROM pg_database WHERE datname = current_database())",
        "tableoid",
    ],
}
# One statement, so that the row and its location come from the same server.
_READ: dict[str, Select[*tuple[Any, ...]]] = {
    dialect: select(
        SiteState.cache_namespace, SiteState.cache_locations, *map(literal_column, parts)
    )
    for dialect, parts in _LOCATION.items()
}


def stored(reader: Reader = sql) -> str | None:
    """Returns the namespace, or None if it was drawn for another location."""
    name, locations, here = _read(reader)
    return name if here in locations else None


def join(client: "Client") -> None:
    """Gives a new client its namespace. Until the database takes a write, it may have none."""
    with suppress(Unavailable):
        earlier = _read(sql)[0]
        if refresh(client) and earlier not in (None, client.namespace):
            time.sleep(HAND_OVER_SECONDS)


def refresh(client: "Client") -> bool:
    """Moves the client to the database's namespace. Returns whether that was another one."""
    name = stored()
    if name and name == client.namespace:
        return False
    left, client.namespace = client.namespace, None
    if left:
        # Without its marker, no process believes what it holds.
        client.call_each("forget", client.every_part, left)
    client.namespace = name or _draw(client)
    return True


def _draw(client: "Client") -> str:
    # The markers of the last namespace show whether this database is an older state of its own.
    if earlier := _read(sql)[0]:
        for position, stamp in {(m.position, m.stamp) for m in markers.read_all(client, earlier)}:
            going_back.check(position, stamp)
    return write(_store_new)


def _store_new(connection: Connection) -> str:
    connection.rows(select(SiteState.id).with_for_update())
    name, locations, here = _read(connection)
    if name and here in locations:
        return name
    others = locations[: MOST_GALERA_NODES - 1] if current_database().is_galera else []
    name = secrets.token_hex(6)
    connection.run(
        update(SiteState).values(cache_namespace=name, cache_locations=" ".join([here, *others]))
    )
    return name


def _read(reader: Reader) -> tuple[str | None, list[str], str]:
    """Returns the stored namespace, its locations, and the location that the row was read at."""
    database = current_database()
    name, locations, *parts = reader.rows(_READ[database.dialect])[0]
    if path := database.sqlite_path:
        parts = _of_file(path)
    here = hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:16]
    return name, (locations or "").split(), here


def _of_file(path: Path) -> list[Any]:
    try:
        file = path.stat()
    except OSError:
        # It was moved or deleted while this process has it open.
        return [_machine(), path]
    return [_machine(), file.st_dev, file.st_ino]


@cache
def _machine() -> str:
    """Containers that share a file also share this id, and machines cloned from one disk do not."""
    boot_id = Path("/proc/sys/kernel/random/boot_id")
    return boot_id.read_text() if boot_id.exists() else socket.gethostname()
