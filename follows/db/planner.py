"""Ways to steer a query that the planners of all three databases understand alike."""

from typing import Any

from sqlalchemy import ColumnElement, Select, String, case, literal_column
from sqlalchemy.orm import InstrumentedAttribute

from follows.db.models import User


def unindexed(column: InstrumentedAttribute[Any]) -> ColumnElement[Any]:
    """The column's value as an expression, so that no planner starts from its index."""
    return column.concat("") if isinstance(column.type, String) else column + 0


def found(query: Select[Any]) -> ColumnElement[bool]:
    """That a query for one row finds it. Unlike EXISTS, it is never turned round into a join."""
    return query.scalar_subquery().is_not(None)


def missing(query: Select[Any]) -> ColumnElement[bool]:
    """That a query for one row finds none, which is the usual case."""
    return usually(~found(query))


def owned_by(column: InstrumentedAttribute[int], owner: ColumnElement[int]) -> ColumnElement[bool]:
    """That the column holds this owner, for a query that orders by the column and then by id.

    Only the list's own index gives that order. Given a plain equality, PostgreSQL drops the column
    from the order, and for a very long list it then walks the whole table by id.
    """
    return column.in_([owner, owner])


def usually(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """A condition that nearly all rows meet, in a form that no planner starts from an index for.

    PostgreSQL takes an unindexed equality to be rare, and would read a whole table for a page.
    """
    return case((condition, literal_column("1"))).is_not(None)


def is_active() -> ColumnElement[bool]:
    return usually(User.status == "active")
