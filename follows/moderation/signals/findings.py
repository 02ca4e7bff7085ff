from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal["wave", "burst", "churn", "complaints"]


class Evidence(Struct):
    """Stored as JSON. It names users by id, so that it holds no personal data."""

    summary: str
    target_ids: list[int] = []


class Finding(NamedTuple):
    kind: Kind
    # The same from one scan to the next, so that links to the signal keep working.
    topic: str
    evidence: Evidence
    # Why each account is in it.
    members: dict[int, str]
