"""Keeps an import or an export away from the files of the site's own SQLite database.

Even a read does harm: when a process closes a file, it loses all of its locks on that file.
"""

from pathlib import Path

from follows.db import engines
from follows.db.connection import current_database
from follows.errors import Malformed

_ENDINGS = ("", "-wal", "-shm", "-journal", "-migration", "-queue", "-turn")


def refuse(path: Path) -> None:
    """Call it before the file is opened."""
    database = engines.sqlite_path(current_database().engine.url)
    if database and any(are_one(path, Path(f"{database.resolve()}{end}")) for end in _ENDINGS):
        message = f"{path} belongs to this site's own database. Name another file."
        raise Malformed("bad-source", message)


def are_one(path: Path, other: Path) -> bool:
    """Through any symbolic or hard link."""
    try:
        return path.samefile(other)
    except OSError:
        return path.absolute() == other.absolute()
