"""The audit log is only ever added to, in the transaction of the action that it records."""

from typing import Literal, NamedTuple

from sqlalchemy import insert

from follows.common import clock
from follows.db.connection import Connection
from follows.db.models import AuditEntry

Action = Literal[
    "suspend", "lift-suspension", "restrict", "lift-restriction", "undo",
    "remove-follow", "clear-profile", "delete", "grant-role", "reset-link", "note",
    "resolve-reports", "dismiss-reports", "create-key", "revoke-key",
    "open-sign-ups", "close-sign-ups", "create-thing", "edit-thing",
    "add-webhook", "remove-webhook", "pause-webhook", "resume-webhook", "skip-event",
]  # fmt: skip


class Author(NamedTuple):
    user_id: int | None
    label: str = ""


COMMAND_LINE = Author(None, "command line")


def append(
    connection: Connection,
    author: Author,
    action: Action,
    reason: str,
    *,
    user_id: int | None = None,
    bulk_id: int | None = None,
    detail: str = "",
) -> None:
    connection.run(
        insert(AuditEntry),
        actor_id=author.user_id,
        actor=author.label,
        action=action,
        user_id=user_id,
        bulk_id=bulk_id,
        detail=detail,
        reason=reason,
        created_at=clock.now(),
    )
