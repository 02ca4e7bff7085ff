"""Opens connections: to SQLite, a server, or the first node of a Galera cluster that works."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any

from sqlalchemy import Engine

from follows.db import dialects, engines
from follows.db.servers import sockets
from follows.errors import SetupError
from follows.settings import Address

# What the server calls a connection: MySQL by a number, and PostgreSQL by a name of our choice,
# which PgBouncer passes on to whichever of its own connections is doing the work.
Session = int | str

_AT_WORK = {
    "mysql": "SELECT id FROM information_schema.processlist"
    " WHERE command <> 'Sleep' OR time < {seconds}",
    "postgresql": "SELECT application_name FROM pg_stat_activity WHERE state NOT LIKE 'idle%'"
    " OR state_change > now() - interval '{seconds} s'",
}


class Hosts:
    def __init__(self, engine: Engine) -> None:
        self._dialect = engine.dialect
        self._driver: Any = engine.dialect.loaded_dbapi
        self._arguments: Sequence[Any] = ()
        self._options: dict[str, Any] = {}
        # In the order in which they are tried. None stands for the only one.
        self._order: list[Address | None] = [*engines.cluster_nodes(engine.url)] or [None]
        self.several = len(self._order) > 1
        self.galera = False
        self.remote = self._dialect.name != "sqlite"

    def connect(self, _dialect: object, record: Any, arguments: Any, options: Any) -> Any:
        """SQLAlchemy's `do_connect` hook."""
        self._arguments, self._options = arguments, options
        *others, last = self._order
        for address in others:
            try:
                return self._connect_to(address, record)
            except self._driver.Error:
                self.try_last(address)
        return self._connect_to(last, record)

    def try_last(self, address: Address | None) -> None:
        self._order = [*(other for other in self._order if other != address), address]

    def sessions_at_work(self, address: Address | None, seconds: int) -> set[Session] | None:
        """Those that have run a statement in the last `seconds`, asked over a new connection.

        None if a proxy gives them other names, which shows in the one that asks.
        """
        connection, own = self._open(address)
        with closing(connection), self._answering(connection) as cursor:
            cursor.execute(_AT_WORK[self._dialect.name].format(seconds=seconds))
            found = {row[0] for row in cursor.fetchall()}
            if self._dialect.name == "mysql":
                cursor.execute("SELECT CONNECTION_ID()")
                return found if cursor.fetchone() == (own,) else None
        return found if own in found else None

    def _connect_to(self, address: Address | None, record: Any) -> Any:
        connection, session = self._open(address)
        try:
            with self._answering(connection) as cursor:
                kind = self._dialect.name
                if kind == "postgresql" and _is_pooled(connection):
                    kind = "pooler"
                    # They would stay behind on a connection that the pooler lends to others.
                    connection.prepare_threshold = None
                for statement in dialects.ON_CONNECT[kind]:
                    cursor.execute(statement)
                if kind == "mysql":
                    self._prepare_for_galera(cursor)
        except BaseException:
            connection.close()
            raise
        record.info.update(address=address, session=session, kind=kind)
        return connection

    def _open(self, address: Address | None) -> tuple[Any, Session]:
        options = dict(self._options)
        if address:
            options["host"], options["port"] = address
        if not self.remote:
            return self._dialect.connect(*self._arguments, **options), ""
        options["autocommit"] = True
        if self._dialect.name == "mysql":
            connection = sockets.MySQLConnection(**options)
            return connection, connection.thread_id()
        # The server keeps 63 bytes of a name.
        name = f"{options.get('application_name', 'follows')[:48]}-{secrets.token_hex(5)}"
        keep_alive = {option: value for option, (_, value) in sockets.KEEP_ALIVE.items()}
        options = keep_alive | options | {"application_name": name}
        return self._dialect.connect(*self._arguments, **options), name

    @contextmanager
    def _answering(self, connection: Any) -> Iterator[Any]:
        """A cursor for the first statements. A pooler greets by itself, whatever is behind it."""
        limit: AbstractContextManager[None] = nullcontext()
        if self.remote:
            limit = sockets.time_limit(connection.fileno(), self._options["connect_timeout"])
        try:
            with limit, closing(connection.cursor()) as cursor:
                yield cursor
        except TimeoutError as error:
            raise self._driver.OperationalError(str(error)) from error

    def _prepare_for_galera(self, cursor: Any) -> None:
        cursor.execute("SHOW VARIABLES LIKE 'wsrep_on'")
        self.galera = cursor.fetchone() == ("wsrep_on", "ON")
        if self.galera:
            # Fails on a node that is cut off from the others, or has not caught up yet.
            cursor.execute("DO 1")
            # Otherwise a read could miss a write that another node has acknowledged.
            cursor.execute("SET SESSION wsrep_sync_wait = 1")
        elif self.several:
            raise SetupError(
                "DATABASE_URL names several hosts, but one is not a node of a Galera cluster."
            )


def _is_pooled(connection: Any) -> bool:
    """A pooler greets with a process id of its own making."""
    [answering] = connection.execute("SELECT pg_backend_pid()").fetchone()
    return bool(answering != connection.info.backend_pid)
