"""Ends waits at the socket, where the drivers have no time limit of their own."""

import os
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from pymysql import Connection, OperationalError  # type: ignore[import-untyped]
from pymysql.constants.CLIENT import MULTI_STATEMENTS  # type: ignore[import-untyped]
from pymysql.constants.CR import CR_CONN_HOST_ERROR  # type: ignore[import-untyped]
from pymysql.protocol import FieldDescriptorPacket, MysqlPacket  # type: ignore[import-untyped]

# Probes keep a NAT from forgetting an idle connection, and end a dead one within 30 s.
# By libpq's name for each: the socket's option, and its value.
KEEP_ALIVE = {
    "keepalives_idle": ("TCP_KEEPIDLE", 15),
    "keepalives_interval": ("TCP_KEEPINTVL", 5),
    "keepalives_count": ("TCP_KEEPCNT", 3),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT", 30_000),
}

# For a URL that leaves TLS to the server. PyMySQL would check nothing either, but would read all
# of the system's certificates for each connection, which is most of its cost.
_UNCHECKED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_UNCHECKED_TLS.check_hostname = False
_UNCHECKED_TLS.verify_mode = ssl.CERT_NONE


class MySQLConnection(Connection):  # type: ignore[misc]
    """Is given its socket, since PyMySQL does not show the one that it would open."""

    def __init__(self, **options: Any) -> None:
        options["client_flag"] = options.get("client_flag", 0) | MULTI_STATEMENTS
        super().__init__(**options, defer_connect=True)
        try:
            with _socket_to(self) as opened, time_limit(opened.fileno(), self.connect_timeout):
                # The driver closes this one. TLS wraps it, and keeps its number.
                own = opened.dup()
                self._descriptor = own.fileno()
                self.connect(own)
        except OSError as error:
            cause = f"Can't connect to the server on {self.unix_socket or self.host}: {error}"
            raise OperationalError(CR_CONN_HOST_ERROR, cause) from error

    def fileno(self) -> int:
        return self._descriptor if self.open else -1

    def _create_ssl_ctx(self, options: Any) -> Any:
        return _UNCHECKED_TLS if options == {} else super()._create_ssl_ctx(options)

    def _read_packet(self, packet_type: Any = MysqlPacket) -> Any:
        is_column = packet_type is FieldDescriptorPacket
        return Connection._read_packet(self, _column if is_column else packet_type)


# Each result describes its columns again, and parsing that costs more than a user's row does.
_column = lru_cache(2048)(FieldDescriptorPacket)


def _socket_to(server: Connection) -> socket.socket:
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


@contextmanager
def time_limit(descriptor: int, seconds: float) -> Iterator[None]:
    """Cuts the connection if the block takes longer, and raises TimeoutError."""
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        cut(copy)

    # The driver may close its own at any moment, and the number then goes to another file.
    copy = os.dup(descriptor)
    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    try:
        timer.start()
        yield
    except Exception as error:
        if expired.is_set():
            raise TimeoutError(f"no answer in {seconds} s") from error
        raise
    finally:
        timer.cancel()
        timer.join()
        os.close(copy)


def cut(descriptor: int) -> None:
    """A thread that waits on it wakes as if the server had hung up."""
    with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as copy:
        copy.shutdown(socket.SHUT_RDWR)
