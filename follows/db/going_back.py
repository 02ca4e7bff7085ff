"""Notices that the database was put back to an older state without `follows restore`.

The log would then give out its lost positions again, and their readers would skip events. So when
anything shows a position that the log no longer has, the log starts anew beyond all of them.
"""

import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from follows.common.logs import log
from follows.db import events
from follows.db.connection import Connection, Reader, current_database, sql, write
from follows.db.models import Event, LogState, SiteState
from follows.db.parameters import number

_READ = select(
    LogState.oldest,
    LogState.head,
    select(Event.stamp).where(Event.position == LogState.head).scalar_subquery(),
    select(Event.stamp).where(Event.position == number("seen")).scalar_subquery(),
)


def check(position: int, stamp: int = 0) -> tuple[int, int]:
    """Takes a position that the log once reached, and that event's stamp if it is known.

    Returns the newest position and its stamp, to pass to the next check.
    """
    lost, newest = _compare(sql, position, stamp)
    if not lost:
        return newest

    def restart(connection: Connection) -> bool:
        connection.rows(select(LogState.id).with_for_update())
        if still_lost := _compare(connection, position, stamp)[0]:
            events.restart_after_restore(connection)
        return still_lost

    if write(restart):
        log.warning(
            "The database has gone back: its event log had reached position %d. Readers and "
            "webhooks get a reset. To end the sessions that came back too, run: follows restore",
            position,
        )
    events.number_committed()
    return _compare(sql, 0, 0)[1]


def check_against_note() -> None:
    """Keeps the newest position in a file beside an SQLite database, which outlasts a restart."""
    if not (note := note_path()):
        return
    site_id, noted = sql.scalar(select(SiteState.cache_id)), (0, 0)
    with suppress(OSError, ValueError):
        of_site, position, stamp = note.read_text().split()
        if of_site == site_id:
            noted = int(position), int(stamp)
    if (newest := check(*noted)) != noted:
        with suppress(OSError):
            note.write_text(f"{site_id} {newest[0]} {newest[1]}\n")


def note_path() -> Path | None:
    database = current_database().sqlite_path
    return database and database.with_name(f"{database.name}-newest-event")


def _compare(reader: Reader, position: int, stamp: int) -> tuple[bool, tuple[int, int]]:
    oldest, head, head_stamp, found = reader.rows(_READ, seen=position)[0]
    # No log is ever ahead of the time in microseconds, so a larger number is someone's mistake.
    cut_off = head < position <= time.time_ns() // 1000
    rewritten = position >= oldest and bool(stamp and found) and found != stamp
    return cut_off or rewritten, (head, head_stamp or 0)
