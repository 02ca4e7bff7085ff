"""One Redis server. Sending and receiving are apart, so that several can be asked at once."""

import time
from collections.abc import Sequence
from typing import Any

from redis import ConnectionPool, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.connection import Connection, SSLConnection
from redis.retry import Retry

TIMEOUT_SECONDS = 0.1
FAULTS = (RedisError, OSError)

Command = Sequence[str | int | bytes]


class Node:
    def __init__(self, options: dict[str, Any]) -> None:
        """`options` are redis-py's. Those that the promises rest on cannot be changed."""
        fixed: dict[str, Any] = {
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "retry": Retry(NoBackoff(), 0),
            "decode_responses": False,
            # Each of these would add a round trip to every new connection.
            "protocol": 2,
            "driver_info": None,
        }
        if options.get("connection_class") is SSLConnection and not options.get("password"):
            fixed["redis_connect_func"] = _greet
        self._pool = ConnectionPool(**options | fixed)
        # Connects to nothing, but refuses an unknown option now instead of in a request.
        self._pool.connection_class(**self._pool.connection_kwargs)

    def send(self, commands: Sequence[Command]) -> Connection:
        """The caller must pass the connection to `receive`."""
        connection: Connection = self._pool.get_connection()
        try:
            connection.send_packed_command(connection.pack_commands(commands))  # type: ignore[no-untyped-call]
        except BaseException:
            self._pool.release(connection)
            raise
        return connection

    def receive(self, connection: Connection, count: int, deadline: float) -> list[Any]:
        """A refusal is returned in the place of its reply."""
        replies = []
        try:
            for _ in range(count):
                try:
                    # Never 0: a reply that came in time must be read, however late we are.
                    left = max(deadline - time.monotonic(), 0.005)
                    replies.append(connection.read_response(timeout=left))
                except ResponseError as refusal:
                    replies.append(refusal)
        except BaseException:
            connection.disconnect()  # type: ignore[no-untyped-call]
            raise
        finally:
            self._pool.release(connection)
        return replies

    def ask(self, *command: str) -> Any:
        [reply] = self.receive(self.send([command]), 1, time.monotonic() + TIMEOUT_SECONDS)
        if isinstance(reply, ResponseError):
            raise reply
        return reply

    def close(self) -> None:
        self._pool.disconnect(inuse_connections=False)


def _greet(connection: Any) -> None:
    """Reads past TLS's session tickets, which the pool would take for a stray reply."""
    connection.on_connect()
    connection.send_command("PING")
    connection.read_response()
