"""The state of the database, Redis and the worker."""

from typing import Literal

from msgspec import Struct

from follows.cache import markers
from follows.cache.helper import current_cache
from follows.db import events
from follows.db.connection import current_database
from follows.errors import Unavailable
from follows.store import jobs
from follows.worker import lease
from follows.worker.background import current_worker


class Health(Struct):
    database: str
    redis: Literal["up", "down", "off"]
    worker_running: bool
    worker_lag_seconds: int
    unfinished_jobs: int
    database_writable: bool


def health() -> Health:
    """Raises `Unavailable` without a database. Redis is never needed in order to serve."""
    redis: Literal["up", "down", "off"] = "off"
    if cache := current_cache():
        redis = "up" if markers.read(cache.client, 0) else "down"
    database = current_database()
    return Health(
        database=database.dialect,
        redis=redis,
        worker_running=lease.current().live,
        worker_lag_seconds=events.lag_seconds(),
        unfinished_jobs=len(jobs.unfinished()),
        # The lease is renewed by a write, so a worker that is stuck shows writes that hang.
        database_writable=database.writable and not current_worker().stalled,
    )


def readiness() -> Health:
    """Also raises `Unavailable` if the database can be read but not written."""
    now = health()
    if not now.database_writable:
        raise Unavailable("database-unwritable", "The database can be read, but takes no writes.")
    return now
