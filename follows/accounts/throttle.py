"""Sliding-window limits, counted in SQL so that they hold across processes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from follows.accounts.tokens import digest
from follows.common import clock
from follows.db import site
from follows.db.connection import Connection, Reader, Row, sql, write
from follows.db.models import Attempt
from follows.db.parameters import number
from follows.errors import TooMany, Unavailable
from follows.i18n import _, ngettext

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
    # Not yet translated. It may name {most}.
    message: str


def require_room(reader: Reader, limit: Limit, subject: object) -> None:
    _refuse_if_full(limit, reader.rows(_NTH_NEWEST, **_window(limit, subject)))


def spend(connection: Connection, limit: Limit, subject: object) -> None:
    """Records one use, or refuses it. Exact only if the caller holds a lock on the subject."""
    ready_to_spend(connection, limit, subject)()


def ready_to_spend(connection: Connection, limit: Limit, subject: object) -> Callable[[], None]:
    """Asks ahead for the earlier uses. Calling the result is the rest of `spend`."""
    nth_newest = connection.soon(_NTH_NEWEST, **_window(limit, subject))

    def spend() -> None:
        _refuse_if_full(limit, nth_newest())
        connection.later(_RECORD, _use(limit, subject))

    return spend


def _window(limit: Limit, subject: object) -> dict[str, object]:
    return {"name": _bucket(limit, subject), "now": clock.now(), "skipped": max(limit.most - 1, 0)}


def _refuse_if_full(limit: Limit, nth_newest: Sequence[Row]) -> None:
    if nth_newest or not limit.most:
        wait = max(nth_newest[0][0] - clock.now(), 1) if limit.most else limit.seconds
        message = f"{_(limit.message, most=limit.most)} {_try_again(wait)}"
        raise TooMany(limit.code, message, wait)


def _use(limit: Limit, subject: object) -> dict[str, object]:
    return {"bucket": _bucket(limit, subject), "expires_at": clock.now() + limit.seconds}


def _allowed_use(reader: Reader, limit: Limit, subject: object) -> dict[str, object]:
    require_room(reader, limit, subject)
    return _use(limit, subject)


@contextmanager
def guess(*uses: tuple[Limit, object]) -> Iterator[list[int]]:
    """Paid before the guess is checked. The caller refunds a right one."""

    def work(connection: Connection) -> list[int]:
        site.take_turn(connection)
        return [connection.insert(_RECORD, **_allowed_use(connection, *use)) for use in uses]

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
