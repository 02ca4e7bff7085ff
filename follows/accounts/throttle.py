"""Sliding-window limits, counted in SQL so that they hold across processes."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from follows import clock
from follows.accounts.tokens import digest
from follows.db import site
from follows.db.compiler import number
from follows.db.connection import Connection, write
from follows.db.models import Attempt
from follows.errors import TooMany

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
    message: str


def spend(connection: Connection, limit: Limit, subject: object) -> int:
    """Records one use, or refuses it. Exact only if the caller holds a lock on the subject."""
    bucket, now = digest(f"{limit.code}:{subject}")[:32], clock.now()
    frees_at = now + limit.seconds
    if limit.most:
        frees_at = connection.scalar(_NTH_NEWEST, name=bucket, now=now, skipped=limit.most - 1)
    if frees_at is not None:
        raise TooMany(limit.code, f"{limit.message} {_try_again(frees_at - now)}", frees_at - now)
    return connection.insert(_RECORD, bucket=bucket, expires_at=now + limit.seconds)


def spend_all(*uses: tuple[Limit, object]) -> list[int]:
    """For guesses at a secret: paid before the guess is checked, and refunded if it was right."""

    def work(connection: Connection) -> list[int]:
        site.take_turn(connection)
        return [spend(connection, limit, subject) for limit, subject in uses]

    return write(work)


def refund(connection: Connection, attempt_ids: list[int]) -> None:
    connection.run(delete(Attempt).where(Attempt.id.in_(attempt_ids)))


def _try_again(seconds: int) -> str:
    unit, size = ("hour", clock.HOUR) if seconds > 90 * clock.MINUTE else ("minute", clock.MINUTE)
    amount = -(-seconds // size)
    return f"Try again in {amount} {unit}{'s' * (amount != 1)}."
