from typing import Any, Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import InstrumentedAttribute

from follows.db import planner
from follows.db.models import User
from follows.db.records import PERSON

Kind = Literal["wave", "burst", "churn", "complaints"]


class Evidence(Struct):
    """Stored as JSON. It names users by id, so that it holds no personal data."""

    summary: str
    target_ids: list[int] = []


class Finding(NamedTuple):
    kind: Kind
    # The same from one scan to the next, so that links to the signal keep working. A wave has no
    # lasting name, so the board gives it the topic of the earlier one that had its accounts.
    topic: str
    evidence: Evidence
    # Why each account is in it.
    members: dict[int, str]


def is_person(user_id: InstrumentedAttribute[Any]) -> ColumnElement[bool]:
    """Following things, however many and however alike, is what they are there for."""
    kind = planner.unindexed(User.kind)
    return planner.found(select(User.id).where(User.id == user_id, kind == PERSON))
