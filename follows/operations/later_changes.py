"""What happened on an SQLite site after its backup, and must not be undone unawares."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from follows.db.sqlite import files


class ToRedo(NamedTuple):
    user_id: int
    handle: str | None
    change: str


class Carried(NamedTuple):
    to_redo: list[ToRedo]
    # False if damage, or an older schema, kept some of the replaced data from being read.
    complete: bool


# In these statements, `main` is the backup and `live` is the data that it replaces. A row whose id
# the live data has given out, and no longer holds, was removed there.
_DROP_REMOVED = """
    DELETE FROM main.{0} WHERE id NOT IN (SELECT id FROM live.{0})
    AND id <= (SELECT seq FROM live.sqlite_sequence WHERE name = '{0}')
"""
_CARRY_OVER = [
    _DROP_REMOVED.format("api_keys"),
    _DROP_REMOVED.format("webhooks"),
    """
    UPDATE main.webhooks AS saved
    SET paused_because = later.paused_because, sent_from = later.sent_from
    FROM live.webhooks AS later WHERE later.secret = saved.secret
    """,
    # Other programs may still hold the ids of users who were made after the backup.
    """
    INSERT INTO main.sqlite_sequence SELECT 'users', 0
    WHERE NOT EXISTS (SELECT * FROM main.sqlite_sequence WHERE name = 'users')
    """,
    """
    UPDATE main.sqlite_sequence AS saved SET seq = later.seq FROM live.sqlite_sequence AS later
    WHERE saved.name = 'users' AND later.name = 'users' AND later.seq > saved.seq
    """,
]
# These are listed and not carried over, as the restore may be meant to undo them.
_TO_REDO = {
    "was deleted": "later.status = 'deleted'",
    "was suspended": "later.status = 'suspended' AND saved.status = 'active'",
    "was restricted": "later.restricted AND NOT saved.restricted",
    "had a change of role": "later.role <> saved.role AND later.status <> 'deleted'",
    "got a new password": "later.password_hash <> saved.password_hash",
}
_CHANGED_USERS = """
    SELECT id, saved.handle FROM main.users AS saved JOIN live.users AS later USING (id)
    WHERE saved.status <> 'deleted' AND {} ORDER BY id
"""


def carry_over(live: Path, staged: Path) -> Carried:
    """Keeps revoked keys revoked, webhooks removed or paused, and users' ids taken, in `staged`."""
    failed = []
    with files.opened(staged) as connection:

        def run(statement: str) -> list[tuple[int, str | None]]:
            try:
                return connection.execute(statement).fetchall()
            except sqlite3.DatabaseError:
                failed.append(statement)
                return []

        connection.isolation_level = None
        connection.execute("ATTACH ? AS live", [str(live)])
        for statement in _CARRY_OVER:
            run(statement)
        to_redo = [
            ToRedo(user_id, handle, change)
            for change, condition in _TO_REDO.items()
            for user_id, handle in run(_CHANGED_USERS.format(condition))
        ]
    return Carried(to_redo, complete=not failed)
