from alembic import context

from follows.db import dialects, schema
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

if context.is_offline_mode():
    context.configure(url=db.engine.url, target_metadata=Base.metadata, literal_binds=True)
    context.run_migrations()
else:
    with db.engine.connect() as connection:
        try:
            for statement in BEGIN.get(connection.dialect.name, []):
                connection.exec_driver_sql(statement)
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
