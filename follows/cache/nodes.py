"""One Redis server. Sending and receiving are apart, so that several can be asked at once."""

import inspect
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from redis import Connection, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.retry import Retry

from follows.common.forks import per_process

TIMEOUT_SECONDS = 0.1
FAULTS = (RedisError, OSError)

# Naming the library would add a round trip to every new connection. The option has been renamed.
_UNNAMED: dict[str, Any] = (
    {"driver_info": None}
    if "driver_info" in inspect.signature(AbstractConnection.__init__).parameters
    else {"lib_name": None, "lib_version": None}
)

Command = Sequence[str | int | bytes]


class Node:
    """Keeps its own idle connections.

    redis-py's pool is slower, and takes the tickets that follow a TLS handshake for a stray reply.
    """

    def __init__(self, options: dict[str, Any]) -> None:
        """`options` are redis-py's. Those that the promises rest on cannot be changed."""
        self._options: dict[str, Any] = options | {
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "retry": Retry(NoBackoff(), 0),
            "decode_responses": False,
            # Protocol 3 would add a round trip too.
            "protocol": 2,
            **_UNNAMED,
        }
        self._kind = self._options.pop("connection_class", Connection)
        # Connects to nothing, but refuses an unknown option now instead of in a request.
        self._kind(**self._options)

    @per_process
    def _idle(self) -> list[Any]:
        return []

    def send(self, commands: Sequence[Command]) -> Any:
        """Returns the connection to pass to `receive`. redis-py closes one that fails."""
        connection = self._idle_connection() or self._kind(**self._options)
        connection.send_packed_command(connection.pack_commands(commands))
        return connection

    def receive(self, connection: Any, count: int, deadline: float) -> list[Any]:
        """Returns `count` replies. An error of Redis is returned in the place of its reply."""
        replies = []
        for _ in range(count):
            try:
                # Never 0: a reply that came in time must be read, however late we are.
                left = max(deadline - time.monotonic(), 0.005)
                # While nearly all the time is left, the socket's own timeout is enough.
                if left < TIMEOUT_SECONDS - 0.002 and not connection.can_read(left):
                    raise TimeoutError("Timeout reading from Redis")
                replies.append(connection.read_response())
            except ResponseError as refusal:
                replies.append(refusal)
            except BaseException:
                connection.disconnect()
                raise
        self._idle.append(connection)
        return replies

    def ask(self, *command: str) -> Any:
        [reply] = self.receive(self.send([command]), 1, time.monotonic() + TIMEOUT_SECONDS)
        if isinstance(reply, ResponseError):
            raise reply
        return reply

    def close(self) -> None:
        while connection := self._idle_connection():
            connection.disconnect()

    def _idle_connection(self) -> Any:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            # One that can be read from has been closed by the server meanwhile.
            with suppress(*FAULTS):
                if not connection.can_read():
                    return connection
            connection.disconnect()
