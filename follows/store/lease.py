"""Which process runs the background work. Two at once would only waste effort: all of it locks."""

import os
import secrets
import socket
from typing import NamedTuple

from sqlalchemy import select, update

from follows import clock
from follows.db.connection import Connection, Reader, sql, write
from follows.db.models import WorkerLease

SECONDS = 4

_READ = select(WorkerLease.holder, WorkerLease.expires_at, WorkerLease.reaches_redis)


class Lease(NamedTuple):
    holder: str
    expires_at: int
    reaches_redis: bool

    @property
    def live(self) -> bool:
        return self.expires_at > clock.now()


def new_holder() -> str:
    return f"{socket.gethostname()[:40]}:{os.getpid()}:{secrets.token_hex(3)}"


def current(reader: Reader = sql) -> Lease:
    return Lease(*reader.rows(_READ)[0])


def claim(holder: str, reaches_redis: bool) -> bool:
    """Takes or renews the lease. One who reaches Redis takes it from one who does not."""

    def available(lease: Lease) -> bool:
        better = reaches_redis and not lease.reaches_redis
        return lease.holder == holder or not lease.live or better

    def take(connection: Connection) -> bool:
        if not available(Lease(*connection.rows(_READ.with_for_update())[0])):
            return False
        lease = Lease(holder, clock.now() + SECONDS, reaches_redis)
        connection.run(update(WorkerLease).values(lease._asdict()))
        return True

    seen = current()
    fresh = seen.expires_at - clock.now() > SECONDS // 2
    if fresh and (seen.holder, seen.reaches_redis) == (holder, reaches_redis):
        return True
    return available(seen) and write(take)
