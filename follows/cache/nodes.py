"""One Redis server. Sending and receiving are apart, so that several can be asked at once."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hiredis import pack_command
from redis import Connection, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry

TIMEOUT_SECONDS = 0.1
FAULTS = (RedisError, OSError)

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
            # Each of these would add a round trip to every new connection.
            "protocol": 2,
            "driver_info": None,
        }
        self._kind = self._options.pop("connection_class", Connection)
        self._idle: list[Any] = []
        # Connects to nothing, but refuses an unknown option now instead of in a request.
        self._kind(**self._options)

    def send(self, commands: Sequence[Command]) -> Any:
        """Returns the connection to pass to `receive`. redis-py closes one that fails."""
        connection = self._idle_connection() or self._kind(**self._options)
        # redis-py's own packing takes as long as the sending.
        packed = (pack_command(tuple(command)) for command in commands)  # type: ignore[arg-type]
        connection.send_packed_command([b"".join(packed)])
        return connection

    def receive(self, connection: Any, count: int, deadline: float) -> list[Any]:
        """A refusal is returned in the place of its reply."""
        replies = []
        for _ in range(count):
            try:
                # Never 0: a reply that came in time must be read, however late we are.
                left = max(deadline - time.monotonic(), 0.005)
                # To change the socket's own limit, and back, takes two system calls.
                limit = {} if left > TIMEOUT_SECONDS - 0.002 else {"timeout": left}
                replies.append(connection.read_response(**limit))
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
            # Not one from before a fork, nor one that the server has closed meanwhile.
            with suppress(*FAULTS):
                if connection.pid == os.getpid() and not connection.can_read():
                    return connection
            connection.disconnect()
