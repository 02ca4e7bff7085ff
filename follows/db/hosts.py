"""Opens connections to a database server, or to the first node of a Galera cluster that works."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Engine

from follows.db import engines
from follows.errors import SetupError
from follows.settings import Address


class Hosts:
    def __init__(self, engine: Engine) -> None:
        self._dialect = engine.dialect
        self._driver: Any = engine.dialect.loaded_dbapi
        self._arguments: Sequence[Any] = ()
        self._options: dict[str, Any] = {}
        # In the order in which they are tried. None stands for the only one.
        self._order: list[Address | None] = [*engines.cluster_nodes(engine.url)] or [None]
        self.several = len(self._order) > 1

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

    def is_silent(self, address: Address | None) -> bool:
        """Whether a new connection times out. A refusal, for whatever reason, is an answer."""
        try:
            self._open(address).close()
        except self._driver.Error as error:
            return engines.is_timeout(error)
        return False

    def _connect_to(self, address: Address | None, record: Any) -> Any:
        connection = self._open(address)
        try:
            if self._dialect.name == "postgresql":
                # Or the settings below would go with the first rollback.
                connection.autocommit = True
            cursor = connection.cursor()
            for statement in engines.ON_CONNECT[self._dialect.name]:
                cursor.execute(statement)
            if self._dialect.name == "mysql":
                self._prepare_for_galera(cursor)
                # Only for the greeting: after it, a statement may rightly take hours.
                connection._read_timeout = self._options.get("read_timeout")
            cursor.close()
        except BaseException:
            connection.close()
            raise
        record.info["address"] = address
        return connection

    def _open(self, address: Address | None) -> Any:
        options = dict(self._options)
        if address:
            options["host"], options["port"] = address
        if self._dialect.name == "mysql":
            # PyMySQL's connect_timeout ends with the TCP handshake, which a frozen server passes.
            options["read_timeout"] = engines.CONNECT_SECONDS
        return self._dialect.connect(*self._arguments, **options)

    def _prepare_for_galera(self, cursor: Any) -> None:
        cursor.execute("SHOW VARIABLES LIKE 'wsrep_on'")
        if cursor.fetchone() == ("wsrep_on", "ON"):
            # Fails on a node that is cut off from the others, or has not caught up yet.
            cursor.execute("DO 1")
            # Otherwise a read could miss a write that another node has acknowledged.
            cursor.execute("SET SESSION wsrep_sync_wait = 1")
        elif self.several:
            raise SetupError(
                "DATABASE_URL names several hosts, but one is not a node of a Galera cluster."
            )
