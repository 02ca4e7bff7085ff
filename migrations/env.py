from contextlib import nullcontext
from inspect import signature
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from follows.db import dialects, own_schema, schema
from follows.db.connection import current_database
from follows.db.models import Base, db
from follows.db.servers import grants

# SQLite and PostgreSQL can undo a migration that fails halfway. MySQL commits each step.
# SQLite alters a table by copying and dropping it, which foreign keys would refuse or cascade.
BEGIN = {
    "sqlite": ["PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"],
    "postgresql": ["BEGIN", *dialects.NO_TIME_LIMITS["postgresql"]],
    # A step that gave up on a busy table would leave the migration half done.
    "mysql": [
        f"SET lock_wait_timeout = {schema.LOCK_WAIT_SECONDS}",
        *dialects.NO_TIME_LIMITS["mysql"],
    ],
}


class OpForOlderAlembic:
    """`op`, with two options that released migrations use and that came with Alembic 1.13.3."""

    def __getattr__(self, name: str) -> Any:
        return getattr(op, name)

    def drop_table(self, name: str, *, if_exists: bool = False) -> None:
        op.execute(sa.schema.DropTable(sa.Table(name, sa.MetaData()), if_exists=if_exists))

    def create_table(self, name: str, *parts: Any, if_not_exists: bool = False, **more: Any) -> Any:
        may_exist = if_not_exists and not context.is_offline_mode()
        if may_exist and sa.inspect(op.get_bind()).has_table(name):
            return None
        return op.create_table(name, *parts, **more)


# Released migrations are never edited, so on an older Alembic our own modules get the stand-in.
if "if_exists" not in signature(op.drop_table).parameters:
    for migration in context.script.walk_revisions():
        vars(migration.module)["op"] = OpForOlderAlembic()

schema_name = current_database().schema

if context.is_offline_mode():
    context.configure(url=db.engine.url, target_metadata=Base.metadata, literal_binds=True)
    with context.begin_transaction() if schema_name else nullcontext():
        if schema_name:
            context.execute(f'CREATE SCHEMA IF NOT EXISTS "{schema_name}"')
            context.execute(own_schema.search_path(schema_name))
        context.run_migrations()
else:
    with db.engine.connect() as connection:
        try:
            for statement in BEGIN.get(connection.dialect.name, []):
                connection.exec_driver_sql(statement)
            if schema_name:
                connection.exec_driver_sql(own_schema.search_path(schema_name))
            context.configure(
                connection=connection, target_metadata=Base.metadata, render_as_batch=True
            )
            context.run_migrations()
            if connection.dialect.name == "postgresql":
                # In the same transaction, so that a new table is never open for a moment.
                grants.revoke_public_access(connection.exec_driver_sql, Base.metadata.tables)
            connection.commit()
        finally:
            # It must not go back to the pool in a transaction, or without foreign keys.
            connection.invalidate()
