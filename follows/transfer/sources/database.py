"""A live database or a SQLite file. It is only read, and all of it as of one moment."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

from follows.db import engines
from follows.logs import first_line
from follows.transfer.progress import Progress
from follows.transfer.sources.tables import BATCH, BadSource, Batch, Table, numbered_batches

_BEGIN = engines.BEGIN_SNAPSHOT | {
    "mysql": ["SET time_zone = '+00:00'", *engines.BEGIN_SNAPSHOT["mysql"]],
    # The driver begins the transaction, since its server-side cursors need to know of it.
    "postgresql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"],
}


@contextmanager
def tables(url: sa.URL, progress: Progress) -> Iterator[list[Table]]:
    with ExitStack() as stack:
        with _faults_named(url):
            connection = stack.enter_context(_engine(url).connect())
            for statement in _BEGIN[connection.dialect.name]:
                connection.exec_driver_sql(statement)
            found = [_table(url, connection, name, progress) for name in _names(connection)]
        if not found:
            raise BadSource(f"The source ({engines.describe(url)}) has no tables.")
        yield found


def _engine(url: sa.URL) -> sa.Engine:
    if path := engines.sqlite_path(url):

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
            connection.text_factory = partial(bytes.decode, errors="replace")
            return connection

        return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)
    arguments = engines.engine_options(url)["connect_args"]
    return sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool)


def _names(connection: sa.Connection) -> list[str]:
    inspector = sa.inspect(connection)
    return sorted([*inspector.get_table_names(), *inspector.get_view_names()])


def _table(url: sa.URL, connection: sa.Connection, name: str, progress: Progress) -> Table:
    source = sa.table(name)
    try:
        with connection.begin_nested():
            # Asking for no rows needs no more rights than reading does, and knows every type.
            result = connection.execute(sa.select(sa.text("*")).select_from(source).limit(0))
            described: Sequence[Any] = result.cursor.description
            result.close()
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated:
            raise
        described = ()
    columns = [column[0] for column in described]

    def read(wanted: Sequence[int]) -> Iterator[Batch]:
        with _faults_named(url):
            key = sa.inspect(connection).get_pk_constraint(name)["constrained_columns"]
            cells: list[Any] = [sa.column(columns[n]).label(f"c{i}") for i, n in enumerate(wanted)]
            query = sa.select(*cells).select_from(source).order_by(*map(sa.column, key))
            with connection.execute(query.execution_options(yield_per=BATCH)) as rows:
                for batch in numbered_batches(rows, range(len(wanted))):
                    progress(f"Reading {name}", batch.lines[-1], None)
                    yield batch

    mysql_timestamp = 7
    on_mysql = connection.dialect.name == "mysql"
    in_utc = {column[0] for column in described if on_mysql and column[1] == mysql_timestamp}
    return Table(name, columns, read, utc_columns=in_utc)


@contextmanager
def _faults_named(url: sa.URL) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, TypeError, UnicodeError) as error:
        # A driver raises TypeError for an option in the URL that it does not know.
        cause = first_line(getattr(error, "orig", None) or error).rstrip(".")
        raise BadSource(f"Cannot read the source ({engines.describe(url)}): {cause}.") from None
