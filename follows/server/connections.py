"""Decides which clients lose their connection, so that slow ones cannot keep the others out.

Left alone, waitress never drops a client that has stopped reading, and when every connection is
taken, it makes newcomers wait.
"""

import socket
import struct
import time
from contextlib import suppress

from waitress.channel import HTTPChannel

STALL_SECONDS = 30
MOST_CONNECTIONS = 1024
# Of all the bodies and replies that one process holds for its clients.
MOST_WAITING_BYTES = 2 << 30


def drop_stalled(clients: list[HTTPChannel]) -> None:
    """Drops those who have been silent too long, and more of the most silent if room is short."""
    spare_connections = MOST_CONNECTIONS - len(clients)
    spare_bytes = MOST_WAITING_BYTES - sum(map(_bytes_held, clients))
    cutoff = time.time() - STALL_SECONDS
    for client in sorted(filter(_is_waited_for, clients), key=lambda one: one.last_activity):
        held = _bytes_held(client)
        if client.last_activity < cutoff or spare_connections < 0 or (held and spare_bytes < 0):
            _drop(client)
            spare_connections += 1
            spare_bytes += held


def close_idle(clients: list[HTTPChannel]) -> None:
    for client in clients:
        if not (client.request or client.requests or client.total_outbufs_len):
            client.handle_close()


def _is_waited_for(client: HTTPChannel) -> bool:
    """False while it is the client who waits, for its answer."""
    return not client.requests or client.total_outbufs_len > 0


def _bytes_held(client: HTTPChannel) -> int:
    # `request` is the one that is still arriving, and `requests` are those being answered.
    requests = filter(None, [client.request, *client.requests])
    return client.total_outbufs_len + sum(request.body_bytes_received for request in requests)


def _drop(client: HTTPChannel) -> None:
    if client.total_outbufs_len and client.socket:
        # With a reset, or the kernel would keep the connection for what is still unsent.
        with suppress(OSError):
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.handle_close()
