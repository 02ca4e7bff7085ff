"""Values that a host may go on sending for a profile, to no effect.

They are what a moderator cleared, and a wish for a handle that could not be met. Only digests are
kept, since a cleared value must not be shown again.
"""

from collections.abc import Mapping
from typing import Literal

from sqlalchemy import delete, insert, select

from follows.accounts.tokens import digest
from follows.db.connection import Connection, Reader
from follows.db.models import WithheldValue
from follows.db.parameters import number

Part = Literal["name", "handle", "bio", "portrait", "wish"]

_OF_USER = select(WithheldValue.part, WithheldValue.digest).where(
    WithheldValue.user_id == number("user")
)


def keep(connection: Connection, user_id: int, part: Part, value: str | None) -> None:
    """In place of the part's earlier one. None only forgets that."""
    connection.run(
        delete(WithheldValue).where(WithheldValue.user_id == user_id, WithheldValue.part == part)
    )
    if value is not None:
        connection.run(insert(WithheldValue), user_id=user_id, part=part, digest=digest(value))


def among(reader: Reader, user_id: int, values: Mapping[Part, str | None]) -> set[Part]:
    kept = reader.mapping(_OF_USER, user=user_id)
    return {part for part, value in values.items() if value and kept.get(part) == digest(value)}
