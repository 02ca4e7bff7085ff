"""PyMySQL's connection, with a socket that Follows can see. It is imported only when needed."""

import socket
from typing import Any

import pymysql  # type: ignore[import-untyped]
from pymysql.constants import CR, SERVER_STATUS  # type: ignore[import-untyped]

from follows.db.servers.sockets import KEEP_ALIVE, time_limit


class MySQLConnection(pymysql.Connection):  # type: ignore[misc]
    """It is given its socket, since PyMySQL does not show the one that it would open."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, defer_connect=True)
        try:
            with _socket_to(self) as opened, time_limit(opened.fileno(), self.connect_timeout):
                # The driver closes this one. TLS wraps it, and keeps its number.
                own = opened.dup()
                self._descriptor = own.fileno()
                self.connect(own)
        except OSError as error:
            cause = f"Can't connect to the server on {self.unix_socket or self.host}: {error}"
            raise pymysql.OperationalError(CR.CR_CONN_HOST_ERROR, cause) from error

    def fileno(self) -> int:
        return self._descriptor if self.open else -1

    def rollback(self) -> None:
        """SQLAlchemy calls this after each lone read, which would cost a second round trip."""
        if self.server_status & SERVER_STATUS.SERVER_STATUS_IN_TRANS:
            super().rollback()


def _socket_to(server: MySQLConnection) -> socket.socket:
    if server.unix_socket:
        opened = socket.socket(socket.AF_UNIX)
        opened.settimeout(server.connect_timeout)
        try:
            opened.connect(server.unix_socket)
        except OSError:
            opened.close()
            raise
        return opened
    source = (server.bind_address, 0) if server.bind_address else None
    opened = socket.create_connection((server.host, server.port), server.connect_timeout, source)
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in KEEP_ALIVE.values():
        # Only Linux has them all.
        if hasattr(socket, name):
            opened.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return opened
