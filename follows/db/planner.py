"""Ways to steer a query that the planners of all three databases understand alike."""

from typing import Any

from sqlalchemy import ColumnElement, Select, String
from sqlalchemy.orm import InstrumentedAttribute

from follows.db.models import User


def unindexed(column: InstrumentedAttribute[Any]) -> ColumnElement[Any]:
    """The column's value as an expression, so that no planner starts from its index."""
    return column.concat("") if isinstance(column.type, String) else column + 0


def found(query: Select[Any]) -> ColumnElement[bool]:
    """That a query for one row finds it. Unlike EXISTS, it is never turned round into a join."""
    return query.scalar_subquery().is_not(None)


def is_active() -> ColumnElement[bool]:
    """Nearly everyone is, so the index on the status is never a short cut."""
    return unindexed(User.status) == "active"
