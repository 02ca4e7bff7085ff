"""Ends waits at the socket, where the drivers have no time limit of their own."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Probes keep a NAT from forgetting an idle connection, and end a dead one within 30 s.
# By libpq's name for each: the socket's option, and its value.
KEEP_ALIVE = {
    "keepalives_idle": ("TCP_KEEPIDLE", 15),
    "keepalives_interval": ("TCP_KEEPINTVL", 5),
    "keepalives_count": ("TCP_KEEPCNT", 3),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT", 30_000),
}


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
