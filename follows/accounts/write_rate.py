"""How often one user may write, so that nobody can flood the database and the event log.

Each front wraps a user's write in `counted`. A service that acts for nobody is not bound.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from sqlalchemy import select

from follows.accounts import throttle
from follows.common import clock
from follows.db.connection import Connection, sql, write
from follows.db.models import User
from follows.db.parameters import number
from follows.errors import TooMany, Unavailable
from follows.i18n import translatable
from follows.settings import current_settings
from follows.store.transaction import once_locked

# Each kind has an allowance of its own. So whoever floods with a stolen key cannot keep its owner
# from signing in and revoking it.
Kind = Literal["change", "sign-in", "credentials", "import"]

# One import changes up to 1,000 rows.
IMPORTS = throttle.Limit(
    "too-many-writes", 30, clock.HOUR, translatable("You can import {most} times in an hour.")
)

_LOCK_USER = select(User.id).where(User.id == number("user")).with_for_update(key_share=True)


@contextmanager
def counted(user_id: int, kind: Kind = "change") -> Iterator[None]:
    """Counts the block as one write, or raises `TooMany`. A refused write is not counted.

    Where it can, it counts inside the write's own transaction, which saves a wait for the disk.
    """
    # Someone who is refused already must not hold up the other writers.
    require_room(user_id, kind)
    with once_locked(user_id, lambda tx: throttle.spend(tx, _limit(kind), (kind, user_id))) as step:
        yield
    if not step.committed:
        # The write never locked the user. It is done, so a failure to count it must not say no.
        with suppress(TooMany, Unavailable):
            count(user_id, kind)


def count(user_id: int, kind: Kind) -> None:
    """Counts one write in a transaction of its own, or raises `TooMany`."""

    def spend(connection: Connection) -> None:
        connection.rows(_LOCK_USER, user=user_id)
        throttle.spend(connection, _limit(kind), (kind, user_id))

    require_room(user_id, kind)
    write(spend)


def require_room(user_id: int, kind: Kind) -> None:
    throttle.require_room(sql, _limit(kind), (kind, user_id))


def _limit(kind: Kind) -> throttle.Limit:
    if kind == "import":
        return IMPORTS
    message = translatable("You can make {most} changes in a minute.")
    return throttle.Limit("too-many-writes", current_settings().write_limit, clock.MINUTE, message)
