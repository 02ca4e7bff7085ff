"""Opens connections to a database server, or to the first node of a Galera cluster that works."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Engine

from follows.db import dialects, engines
from follows.db.servers import sockets
from follows.errors import SetupError
from follows.settings import ServerAddress

_AT_WORK = {
    "mysql": "SELECT id FROM information_schema.processlist"
    " WHERE command <> 'Sleep' OR time < {seconds}",
    "postgresql": "SELECT application_name FROM pg_stat_activity WHERE state NOT LIKE 'idle%'"
    " OR state_change > now() - interval '{seconds} s'",
}


class ServerSession(NamedTuple):
    """A connection of the driver's, and what is known of its other end."""

    connection: Any
    # None unless the URL names several nodes.
    node: ServerAddress | None
    # What the server calls it: MySQL by a number, and PostgreSQL by a name of our choice, which
    # PgBouncer passes on to whichever of its own connections is doing the work.
    name: int | str
    # "mysql", "postgresql" or "pooler": the key to the tables in `dialects`.
    kind: str


class Connector:
    def __init__(self, engine: Engine) -> None:
        self._dialect = engine.dialect.name
        self._driver: Any = engine.dialect.loaded_dbapi
        self._options: dict[str, Any] = {}
        # In the order in which they are tried.
        self._nodes: list[ServerAddress | None] = [*engines.cluster_nodes(engine.url)] or [None]
        self.has_several_nodes = len(self._nodes) > 1
        self.galera = False

    def connect(self, options: dict[str, Any]) -> ServerSession:
        """`options` are the driver's keyword arguments, as SQLAlchemy made them from the URL."""
        self._options = options
        *others, last = self._nodes
        for node in others:
            try:
                return self._set_up(self._open(node))
            except self._driver.Error:
                self.try_last(node)
        return self._set_up(self._open(last))

    def try_last(self, node: ServerAddress | None) -> None:
        self._nodes = [*(other for other in self._nodes if other != node), node]

    def sessions_at_work(self, node: ServerAddress | None, seconds: int) -> set[int | str] | None:
        """Asks, over a new connection, which sessions have run a statement in the last `seconds`.

        Returns None if a proxy gives sessions other names, which shows in the one that asks.
        """
        own = self._open(node)
        with closing(own.connection), self._timed_cursor(own) as cursor:
            cursor.execute(_AT_WORK[self._dialect].format(seconds=seconds))
            found = {row[0] for row in cursor.fetchall()}
            if self._dialect == "mysql":
                cursor.execute("SELECT CONNECTION_ID()")
                return found if cursor.fetchone() == (own.name,) else None
        return found if own.name in found else None

    def _open(self, node: ServerAddress | None) -> ServerSession:
        options: dict[str, Any] = self._options | {"autocommit": True}
        if node:
            options["host"], options["port"] = node
        if self._dialect == "mysql":
            from follows.db.servers.mysql import MySQLConnection

            connection = MySQLConnection(**options)
            return ServerSession(connection, node, connection.thread_id(), "mysql")
        # The server keeps 63 bytes of a name.
        name = f"{options.get('application_name', 'follows')[:48]}-{secrets.token_hex(5)}"
        keep_alive = {option: value for option, (_, value) in sockets.KEEP_ALIVE.items()}
        options = keep_alive | options | {"application_name": name}
        connection = self._driver.connect(**options)
        return ServerSession(connection, node, name, "postgresql")

    def _set_up(self, session: ServerSession) -> ServerSession:
        try:
            with self._timed_cursor(session) as cursor:
                if session.kind == "postgresql" and _is_pooled(session.connection):
                    session = session._replace(kind="pooler")
                    # Prepared statements would stay behind on a connection that is lent to others.
                    session.connection.prepare_threshold = None
                for statement in dialects.ON_CONNECT[session.kind]:
                    cursor.execute(statement)
                if session.kind == "mysql":
                    self._prepare_for_galera(cursor)
        except BaseException:
            session.connection.close()
            raise
        return session

    @contextmanager
    def _timed_cursor(self, session: ServerSession) -> Iterator[Any]:
        """A pooler greets by itself, even if the server behind it never answers a statement."""
        try:
            with (
                sockets.time_limit(session.connection.fileno(), self._options["connect_timeout"]),
                closing(session.connection.cursor()) as cursor,
            ):
                yield cursor
        except TimeoutError as error:
            raise self._driver.OperationalError(str(error)) from error

    def _prepare_for_galera(self, cursor: Any) -> None:
        cursor.execute("SHOW VARIABLES LIKE 'wsrep_on'")
        self.galera = cursor.fetchone() == ("wsrep_on", "ON")
        if self.galera:
            # This fails on a node that is cut off from the others, or has not caught up yet.
            cursor.execute("DO 1")
            # Otherwise a read could miss a write that another node has acknowledged.
            cursor.execute("SET SESSION wsrep_sync_wait = 1")
        elif self.has_several_nodes:
            raise SetupError(
                "DATABASE_URL names several servers, but one is not a node of a Galera cluster."
            )


def _is_pooled(connection: Any) -> bool:
    """A pooler greets with a process id of its own making."""
    [answering] = connection.execute("SELECT pg_backend_pid()").fetchone()
    return bool(answering != connection.info.backend_pid)
