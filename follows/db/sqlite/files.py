"""Whole SQLite files, copied through SQLite itself, so that writers need not stop."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from follows.db import dialects, faults

MAGIC = b"SQLite format 3\0"

_SIDE_FILES = ("-wal", "-shm")


def is_one(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def opened(path: Path) -> closing[sqlite3.Connection]:
    """Never creates the file."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    return closing(sqlite3.connect(uri, uri=True, timeout=dialects.LOCK_WAIT_SECONDS))


def revision_of(path: Path) -> str | None:
    """None if the file is not a readable Follows database."""
    return _identity(path, "version_num")


def site_of(path: Path) -> str | None:
    return _identity(path, "cache_id")


def _identity(path: Path, column: str) -> str | None:
    with opened(path) as connection:
        try:
            row = connection.execute(f"SELECT {column} FROM alembic_version, site").fetchone()
        except sqlite3.DatabaseError as error:
            if faults.is_damage(error) or error.sqlite_errorname == "SQLITE_ERROR":
                return None
            raise
    return row[0] if row else None


def first_fault(path: Path) -> str | None:
    with opened(path) as connection:
        try:
            report: str = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
        except sqlite3.DatabaseError as error:
            if not faults.is_damage(error):
                raise
            report = str(error)
    return None if report == "ok" else report.splitlines()[-1]


def overwrite(target: Path, source: Path) -> None:
    """One snapshot of `source`, in one transaction of `target`."""
    with opened(source) as reading, opened(target) as writing:
        reading.backup(writing, progress=_give_up_if_busy)


@contextmanager
def scratch_copy(source: Path, folder: Path) -> Iterator[Path]:
    """A single file that only its owner can read. It goes, unless it is moved with `keep`."""
    with tempfile.TemporaryDirectory(prefix=".follows-partial-", dir=folder) as scratch:
        copy = Path(scratch, "follows.db")
        copy.touch(mode=0o600)
        overwrite(copy, source)
        with opened(copy) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
        yield copy


def keep(copy: Path, target: Path) -> None:
    """`target` is the old file or the whole new one, even after a power cut."""
    copy.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def move(source: Path, target: Path) -> None:
    """For a file that SQLite cannot read. Its log must not be left to meet another file."""
    for suffix in (*_SIDE_FILES, ""):
        part = source.with_name(source.name + suffix)
        if part.exists():
            part.rename(target.with_name(target.name + suffix))


def _give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
    # Python would try again for ever.
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program keeps the database locked")
