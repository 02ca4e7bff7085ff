"""The few statements that the databases spell differently."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Executable, text
from sqlalchemy.dialects import mysql, postgresql, sqlite

from follows.db.connection import Connection
from follows.db.models import Base


def add_to_counters(
    connection: Connection, model: type[Base], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Inserts each row, or adds its other columns to the row that has its primary key."""
    connection.run_many(_adding_upsert(connection.dialect, model), rows)


@cache
def _adding_upsert(dialect: str, model: type[Base]) -> Executable:
    counters = [column for column in model.__table__.columns if not column.primary_key]
    if dialect == "mysql":
        on_mysql = mysql.insert(model)
        return on_mysql.on_duplicate_key_update(
            {c.name: c + on_mysql.inserted[c.name] for c in counters}
        )
    insert = (sqlite if dialect == "sqlite" else postgresql).insert(model)
    statement: Executable = insert.on_conflict_do_update(
        index_elements=list(model.__table__.primary_key),
        set_={c.name: c + insert.excluded[c.name] for c in counters},
    )
    return statement


def count_on_from(connection: Connection, model: type[Base], chosen_id: int) -> None:
    """After an insert with a chosen id. Only PostgreSQL does not notice one by itself."""
    if connection.dialect == "postgresql":
        connection.rows(_RAISE_SEQUENCE, name=model.__tablename__, id=chosen_id)


_RAISE_SEQUENCE = text(
    "SELECT setval(s, :id) FROM pg_get_serial_sequence(:name, 'id') AS s"
    " WHERE :id > coalesce(pg_sequence_last_value(CAST(s AS regclass)), 0)"
)
