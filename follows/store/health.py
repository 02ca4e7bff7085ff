"""The state of the database, Redis and the worker."""

from typing import Literal

from msgspec import Struct

from follows.cache import markers
from follows.cache.helper import current_cache
from follows.db import events
from follows.db.connection import current_database
from follows.store import jobs, lease


class Health(Struct):
    database: str
    redis: Literal["up", "down", "off"]
    worker_running: bool
    worker_lag_seconds: int
    unfinished_jobs: int


def health() -> Health:
    """Raises `Unavailable` without a database. Redis is never needed in order to serve."""
    redis: Literal["up", "down", "off"] = "off"
    if cache := current_cache():
        redis = "up" if markers.read(cache.client, 0) else "down"
    return Health(
        database=current_database().dialect,
        redis=redis,
        worker_running=lease.current().live,
        worker_lag_seconds=events.lag_seconds(),
        unfinished_jobs=len(jobs.unfinished()),
    )
