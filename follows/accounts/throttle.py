"""Sliding-window limits, counted in SQL so that they hold across processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from follows.accounts.tokens import digest
from follows.common import clock
from follows.db import site
from follows.db.connection import Connection, Reader, sql, write
from follows.db.models import Attempt
from follows.db.parameters import number
from follows.errors import TooMany, Unavailable
from follows.i18n import _, ngettext

# A setting may lift a limit with a number that is too large for SQL.
_MOST_SKIPPED = 10**15
_RECORD = insert(Attempt)
_NTH_NEWEST = (
    select(Attempt.expires_at)
    .where(Attempt.bucket == bindparam("name"), Attempt.expires_at > number("now"))
    .order_by(Attempt.expires_at.desc())
    .limit(1)
    .offset(number("skipped"))
)


class Limit(NamedTuple):
    code: str
    most: int
    seconds: int
    # It is translated when it is shown, and may name {most}.
    message: str


def require_room(reader: Reader, limit: Limit, subject: object) -> None:
    """Raises `TooMany` if the subject, such as a user or an address, has used the limit up."""
    wait = limit.seconds
    if limit.most:
        now, name = clock.now(), _bucket(limit, subject)
        skipped = min(limit.most - 1, _MOST_SKIPPED)
        frees_at = reader.scalar(_NTH_NEWEST, name=name, now=now, skipped=skipped)
        if frees_at is None:
            return
        wait = frees_at - now
    raise TooMany(limit.code, f"{_(limit.message, most=limit.most)} {_try_again(wait)}", wait)


def spend(connection: Connection, limit: Limit, subject: object) -> int:
    """Records one use and returns its id, or refuses it.

    It is exact only if the caller holds a lock on the subject.
    """
    require_room(connection, limit, subject)
    expires_at = clock.now() + limit.seconds
    return connection.insert(_RECORD, bucket=_bucket(limit, subject), expires_at=expires_at)


@contextmanager
def guess(*uses: tuple[Limit, object]) -> Iterator[list[int]]:
    """Counts a guess at a secret before it is checked. The caller refunds a right one."""

    def work(connection: Connection) -> list[int]:
        site.take_turn(connection)
        return [spend(connection, limit, subject) for limit, subject in uses]

    # One who is already refused does not take the writer's turn.
    for limit, subject in uses:
        require_room(sql, limit, subject)
    attempt_ids = write(work)
    try:
        yield attempt_ids
    except Unavailable as error:
        if error.code == "busy":
            write(lambda connection: refund(connection, attempt_ids))
        raise


def refund(connection: Connection, attempt_ids: list[int]) -> None:
    connection.run(delete(Attempt).where(Attempt.id.in_(attempt_ids)))


def _bucket(limit: Limit, subject: object) -> str:
    return digest(f"{limit.code}:{subject}")[:32]


def _try_again(seconds: int) -> str:
    if seconds > 90 * clock.MINUTE:
        hours = -(-seconds // clock.HOUR)
        return ngettext("Try again in {count} hour.", "Try again in {count} hours.", hours)
    minutes = -(-seconds // clock.MINUTE)
    return ngettext("Try again in {count} minute.", "Try again in {count} minutes.", minutes)
