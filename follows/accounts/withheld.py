"""Values that a host may go on sending for a profile, and that are not applied.

They are what a moderator cleared, and the "wish": a handle that the user could not be given. Only
digests are kept, since a cleared value must not be shown again.
"""

from typing import Literal

from sqlalchemy import delete, insert, select

from follows.accounts.tokens import digest
from follows.db.connection import Connection, Reader, sql
from follows.db.models import WithheldValue
from follows.db.parameters import number

Part = Literal["name", "handle", "bio", "portrait", "wish"]

_OF_USER = select(WithheldValue.part, WithheldValue.digest).where(
    WithheldValue.user_id == number("user")
)


def keep(connection: Connection, user_id: int, part: Part, value: str | None) -> None:
    """Replaces the value that is withheld for this part. With None, nothing is withheld."""
    connection.run(
        delete(WithheldValue).where(WithheldValue.user_id == user_id, WithheldValue.part == part)
    )
    if value is not None:
        connection.run(insert(WithheldValue), user_id=user_id, part=part, digest=digest(value))


class Withheld:
    """What is withheld from one user's profile."""

    def __init__(self, user_id: int, reader: Reader = sql) -> None:
        self._digests: dict[Part, str] = reader.mapping(_OF_USER, user=user_id)

    def has(self, part: Part) -> bool:
        return part in self._digests

    def matches(self, part: Part, value: str | None) -> bool:
        return value is not None and self._digests.get(part) == digest(value)
