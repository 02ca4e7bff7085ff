"""What a driver's error means. Each driver has its own codes, and none has classes that tell."""

import sqlite3
from typing import Literal

from follows.errors import Invalid, Unavailable
from follows.i18n import _, translatable

Kind = Literal["conflict", "leaving", "read-only", "unavailable", "encoding", "bug"]

UNAVAILABLE = (
    "database-unavailable",
    translatable("The database is unavailable. Try again in a moment."),
)
BUSY = ("database-busy", translatable("The database is busy. Try again in a moment."))


class Collision(Exception):
    """The transaction lost to another one, and can be run again."""


class Disconnected(Unavailable):
    """The connection had died, as pooled ones do when the server restarts."""


class CannotWork(Unavailable):
    """The database answers, but cannot do its work: its disk is full, for example."""


class ReadOnly(CannotWork):
    """The server takes no writes. Its address may lead to a new primary by now."""


_SQLITE: dict[Kind, tuple[str, ...]] = {
    "conflict": ("SQLITE_BUSY", "SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY"),
    "bug": ("SQLITE_ERROR",),
}
# MySQL's error numbers, and PostgreSQL's SQLSTATEs.
_SERVERS: dict[Kind, tuple[int | str, ...]] = {
    # A deadlock, a lock timeout or a lost race for a unique value: running again settles it.
    "conflict": (1020, 1062, 1205, 1213, "23505", "40001", "40P01", "55P03"),
    # A Galera node that is out of its cluster, and a server that is shutting down.
    "leaving": (1047, 1053),
    "read-only": (1290, 1836, "25006"),
    # A missing right. Some providers take the right to write from a database that is too large.
    "unavailable": (1044, 1142, "42501"),
    # A PostgreSQL database that is not in UTF8 was given a character that it lacks.
    "encoding": ("22P05",),
}
# The classes of SQLSTATE that blame the statement. PyMySQL calls many of these operational.
_WRONG_STATEMENT = ("21", "22", "23", "42", "54")


def kind_of(error: BaseException, operational: type[Exception]) -> Kind:
    """`operational` is the driver's OperationalError."""
    name = getattr(error, "sqlite_errorname", "")
    state = getattr(error, "sqlstate", None) or ""
    number = error.args[0] if error.args else None
    if isinstance(error, sqlite3.Error):
        known = [kind for kind, names in _SQLITE.items() if name.startswith(names)]
    else:
        known = [kind for kind, codes in _SERVERS.items() if number in codes or state in codes]
    if known:
        return known[0]
    if isinstance(error, operational) and not state.startswith(_WRONG_STATEMENT):
        return "unavailable"
    return "bug"


def is_timeout(error: BaseException) -> bool:
    """Of a failure to connect. PyMySQL wraps the socket's error, and psycopg has a class."""
    timed_out = isinstance(error.__cause__ or error.__context__, TimeoutError)
    return timed_out or type(error).__name__ == "ConnectionTimeout"


def is_damage(error: BaseException) -> bool:
    """An SQLite file that is corrupt, or no database at all."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def database_busy() -> Unavailable:
    return Unavailable(*BUSY)


def unstorable_text() -> Invalid:
    return Invalid("", "unstorable-text", _("This site cannot store some of these characters."))
