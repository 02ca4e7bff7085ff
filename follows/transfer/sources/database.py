"""A live database or a SQLite file. It is only read, and all of it as of one moment."""

import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC
from functools import partial
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from follows.common.logs import first_line
from follows.db import dialects, engines
from follows.transfer.progress import Progress
from follows.transfer.sources.tables import BadSource, Reference, Reject, Row, Table
from follows.transfer.workspace import BATCH

_BEGIN = dialects.BEGIN_SNAPSHOT | {
    "mysql": ["SET time_zone = '+00:00'", *dialects.BEGIN_SNAPSHOT["mysql"]],
    # The driver begins the transaction, since its server-side cursors need to know of it.
    "postgresql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"],
}
_PARTITIONS = "SELECT relname FROM pg_class WHERE relispartition"


@contextmanager
def tables(url: sa.URL, progress: Progress) -> Iterator[list[Table]]:
    with ExitStack() as stack:
        with _faults_named(url):
            connection = stack.enter_context(_engine(url).connect())
            for statement in _BEGIN[connection.dialect.name]:
                connection.exec_driver_sql(statement)
            inspector = sa.inspect(connection)
            names = sorted([*inspector.get_table_names(), *inspector.get_view_names()])
            found = [_table(url, inspector, name, progress) for name in names]
            if connection.dialect.name == "postgresql":
                partitions = set(connection.exec_driver_sql(_PARTITIONS).scalars())
                for table in found:
                    table.is_partition = table.name in partitions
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
    if url.get_backend_name() == "postgresql":
        # A pooler may hand each statement to another session.
        arguments |= {"prepare_threshold": None}
    return sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool)


def _table(url: sa.URL, inspector: sa.Inspector, name: str, progress: Progress) -> Table:
    connection, source = cast(sa.Connection, inspector.bind), sa.table(name)

    def read(wanted: Sequence[int], _: Reject) -> Iterator[Row]:
        with _faults_named(url):
            key = inspector.get_pk_constraint(name)["constrained_columns"]
            cells: list[Any] = [sa.column(table.columns[n]).label(None) for n in wanted]
            query = sa.select(*cells).select_from(source).order_by(*map(sa.column, key))
            with connection.execute(query.execution_options(yield_per=BATCH)) as rows:
                for line, row in enumerate(rows, 1):
                    if not line % BATCH:
                        progress(f"Reading {name}", line, None)
                    yield line, *row

    table = Table(name, [], read)
    try:
        # SQLAlchemy warns of types and indexes that it does not know, which do not matter here.
        with connection.begin_nested(), warnings.catch_warnings(action="ignore"):
            # Asking for no rows needs no more rights than reading does.
            result = connection.execute(sa.select(sa.text("*")).select_from(source).limit(0))
            table.columns = list(result.keys())
            result.close()
            _add_what_is_declared(table, inspector)
    except sa.exc.SQLAlchemyError as error:
        if getattr(error, "connection_invalidated", False):
            raise
    return table


def _add_what_is_declared(table: Table, inspector: sa.Inspector) -> None:
    places = {name: place for place, name in enumerate(table.columns)}
    key = inspector.get_pk_constraint(table.name)["constrained_columns"]
    table.own_key = places.get(key[0]) if len(key) == 1 else None
    for column in inspector.get_columns(table.name):
        if column.get("autoincrement") is True:
            table.own_key = places.get(column["name"])
        if isinstance(column["type"], mysql.TIMESTAMP) and column["name"] in places:
            table.zones[places[column["name"]]] = UTC
    for found in inspector.get_foreign_keys(table.name):
        own, *more = found["constrained_columns"]
        if not more and own in places:
            theirs = next(iter(found["referred_columns"]), None)
            table.references[places[own]] = Reference(found["referred_table"], theirs)


@contextmanager
def _faults_named(url: sa.URL) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
        # A driver raises TypeError for an option in the URL that it does not know.
        cause = first_line(getattr(error, "orig", None) or error).rstrip(".")
        raise BadSource(f"Cannot read the source ({engines.describe(url)}): {cause}.") from None
