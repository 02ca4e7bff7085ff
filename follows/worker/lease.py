"""Decides which process runs the background work.

All of that work takes locks, so two processes that ran it at once would only waste effort.
"""

import os
import secrets
import socket
from typing import NamedTuple

from sqlalchemy import literal_column, select, update

from follows.common import clock
from follows.db.connection import current_database, sql, write_one
from follows.db.models import WorkerLease
from follows.db.parameters import number

SECONDS = 4
# After a claim, the lease is the holder's for at least this long.
SURE_SECONDS = SECONDS // 2

_READ = select(WorkerLease.holder, WorkerLease.expires_at, WorkerLease.reaches_redis)
# A database server's clock is the same for all who ask, however wrong their own are.
_READ_WITH_TIME = {
    "sqlite": _READ.add_columns(number("now")),
    "mysql": _READ.add_columns(literal_column("UNIX_TIMESTAMP()")),
    "postgresql": _READ.add_columns(literal_column("floor(extract(epoch FROM now()))::bigint")),
}


class Lease(NamedTuple):
    """The right to run the background work, as the database last showed it."""

    holder: str
    expires_at: int
    reaches_redis: bool
    read_at: int

    @property
    def seconds_left(self) -> int:
        return self.expires_at - self.read_at

    @property
    def live(self) -> bool:
        return is_live(self.seconds_left)


def is_live(seconds_left: int) -> bool:
    # One that runs longer than any is given for was taken before the clock was set back.
    return 0 < seconds_left <= SECONDS + 1


def new_holder() -> str:
    return f"{socket.gethostname()[:40]}:{os.getpid()}:{secrets.token_hex(3)}"


def current() -> Lease:
    dialect = current_database().dialect
    own_time = {"now": clock.now()} if dialect == "sqlite" else {}
    return Lease(*sql.rows(_READ_WITH_TIME[dialect], **own_time)[0])


def claim(holder: str, reaches_redis: bool) -> bool:
    """Takes or renews the lease. One who reaches Redis takes it from one who does not."""
    seen = current()
    if seen.live and seen.holder != holder and (seen.reaches_redis or not reaches_redis):
        return False
    unchanged = (seen.holder, seen.reaches_redis) == (holder, reaches_redis)
    if unchanged and seen.live and seen.seconds_left > SURE_SECONDS:
        return True
    unchanged_row = update(WorkerLease).filter_by(holder=seen.holder, expires_at=seen.expires_at)
    until = seen.read_at + SECONDS
    take = unchanged_row.values(holder=holder, expires_at=until, reaches_redis=reaches_redis)
    return bool(write_one(take))
