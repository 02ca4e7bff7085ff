"""What a scan finds, before it is stored as a signal."""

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
    # It stays the same from one scan to the next, so that links to the signal keep working. A wave
    # has no lasting name, so it gets the topic of the earlier wave that had its accounts.
    topic: str
    evidence: Evidence
    # This says why each account is in the signal.
    members: dict[int, str]


def is_person(user_id: InstrumentedAttribute[Any]) -> ColumnElement[bool]:
    """Signals ignore follows of things, since it is normal for many to follow the same ones."""
    kind = planner.unindexed(User.kind)
    return planner.found(select(User.id).where(User.id == user_id, kind == PERSON))
