"""Backups of an SQLite site, and what any database needs after it has been restored."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete

from follows.common.logs import first_line
from follows.db import events, schema
from follows.db.connection import Connection, write
from follows.db.models import Link, Session
from follows.db.sqlite import files as sqlite_files
from follows.db.sqlite.writer_queue import WriterQueue
from follows.errors import SetupError
from follows.operations import later_changes


class Replaced(NamedTuple):
    kept_as: Path | None = None
    # None unless the replaced data was readable, and of the same site as the backup.
    carried: later_changes.Carried | None = None


def save(live: Path, target: Path) -> None:
    """An earlier backup at `target` is replaced, but only by a whole and sound one."""
    if not live.exists():
        raise SetupError(f"There is no database at {live}. Check FOLLOWS_DATA_DIR.")
    with _failing_as(f"Cannot back up {live} to {target}"):
        if sqlite_files.revision_of(live) is None:
            raise SetupError(f"{live} is damaged, or not a Follows database. No backup was made.")
        _require_replaceable(target, live)
        with sqlite_files.scratch_copy(live, target.parent) as copy:
            if fault := sqlite_files.first_fault(copy):
                raise SetupError(f"{live} is damaged ({fault}). No backup was made.")
            sqlite_files.keep(copy, target)


def put_back(source: Path, live: Path, prepare: Callable[[Path], None]) -> Replaced:
    """`prepare` changes a copy of `source`, which then replaces the data in one step."""
    with _failing_as(f"Cannot restore {source} to {live}"):
        _require_restorable(source, live)
        live.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with sqlite_files.scratch_copy(source, live.parent) as staged:
            prepare(staged)
            # So every acknowledged write is in the copy that is kept, or follows the restore.
            with WriterQueue(live).turn():
                replaced = _set_aside(live, staged)
                live.touch(mode=0o600)
                sqlite_files.overwrite(live, staged)
    return replaced


def make_safe_to_serve() -> None:
    """Ends sessions and links, which may have ended since the backup, and restarts the log."""

    def restart(connection: Connection) -> None:
        connection.run(delete(Session))
        connection.run(delete(Link))
        events.restart_after_restore(connection)

    write(restart)
    events.number_committed()


def _require_replaceable(target: Path, live: Path) -> None:
    if not target.exists():
        return
    if target.samefile(live):
        raise SetupError(f"{target} is the database itself. Name another file.")
    if not target.is_file() or (target.stat().st_size and not sqlite_files.revision_of(target)):
        raise SetupError(f"{target} exists and is not a backup, so it was left. Name another file.")
    # Or a site that has lost its data, and started empty, would replace its last good backup.
    if sqlite_files.site_of(target) not in (None, sqlite_files.site_of(live)):
        raise SetupError(f"{target} is a backup of another site than {live}. Name another file.")


def _require_restorable(source: Path, live: Path) -> None:
    if live.exists() and source.samefile(live):
        raise SetupError(f"{source} is the database itself. Run `follows restore` with no file.")
    revision = sqlite_files.revision_of(source) if source.is_file() else None
    if revision is None:
        raise SetupError(
            f"{source} is not a whole backup made by `follows backup`. Unpack it if it is "
            "compressed; to load a list of follows, use `follows import`. Nothing was changed."
        )
    schema.refuse_unknown(revision, str(source))
    if fault := sqlite_files.first_fault(source):
        raise SetupError(f"{source} is damaged ({fault}). Nothing was changed.")


def _set_aside(live: Path, staged: Path) -> Replaced:
    if not live.exists():
        return Replaced()
    if sqlite_files.revision_of(live) is None:
        # A link must stay, or the data would leave the disk that it was put on.
        file = live.resolve()
        kept = _unused_name_beside(file)
        sqlite_files.move(file, kept)
        return Replaced(kept)
    kept = _unused_name_beside(live)
    with sqlite_files.scratch_copy(live, live.parent) as copy:
        sqlite_files.keep(copy, kept)
    if sqlite_files.site_of(kept) != sqlite_files.site_of(staged):
        return Replaced(kept)
    return Replaced(kept, later_changes.carry_over(kept, staged))


def _unused_name_beside(file: Path) -> Path:
    names = (file.with_name(f"{file.name}.before-restore-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


@contextmanager
def _failing_as(summary: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise SetupError(f"{summary}: {cause}.") from error
