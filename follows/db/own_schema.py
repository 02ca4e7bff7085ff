"""FOLLOWS_DATABASE_SCHEMA: our tables in a schema of their own, in a host's PostgreSQL database.

A pooler lends each connection to the host too, so no setting may outlast a transaction. SQLAlchemy
writes the schema before each table's name, and SQL that is written by hand runs in a transaction
whose search path holds this schema alone. So neither can reach a table of the host's.
"""

from sqlalchemy import Engine, text
from sqlalchemy.exc import DBAPIError

from follows.common.logs import first_line
from follows.errors import SetupError

_BEFORE_CREATING = text("""
    SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = :name),
        to_regclass('log_state') IS NOT NULL AND to_regclass('worker_lease') IS NOT NULL,
        current_user = :name AND EXISTS (
            SELECT FROM pg_tables
            WHERE tableowner = current_user AND schemaname = ANY (current_schemas(false))
        )
""")


def search_path(name: str) -> str:
    """Gives SQL that keeps the rest of a transaction to the schema. `Settings` checks the name."""
    return f'SET LOCAL search_path = "{name}"'


def create_if_missing(engine: Engine, name: str) -> None:
    """`IF NOT EXISTS` would need the right to make schemas, also where this one is there."""
    with engine.connect() as connection:
        exists, has_a_site, would_hide = connection.execute(_BEFORE_CREATING, {"name": name}).one()
        if exists:
            return
        if has_a_site:
            raise SetupError(
                f"This database has a site outside the schema {name}. To keep it, unset "
                "FOLLOWS_DATABASE_SCHEMA, or move its tables as docs/databases.md says. "
                f"To start a second site, run: CREATE SCHEMA {name}"
            )
        if would_hide:
            raise SetupError(
                f"FOLLOWS_DATABASE_SCHEMA must not be the name of the database user, {name}. "
                "PostgreSQL looks in such a schema first, so our tables would hide your app's."
            )
        try:
            connection.exec_driver_sql(f'CREATE SCHEMA "{name}"')
        except DBAPIError as error:
            raise SetupError(
                f"Cannot make the schema {name}: {first_line(error.orig or error)}. Have the "
                f"database's owner run: CREATE SCHEMA {name} AUTHORIZATION {engine.url.username}"
            ) from error
