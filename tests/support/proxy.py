"""A loopback TCP proxy that can delay what a server sends, cut its clients off or redirect them."""

import socket
import socketserver
import threading
import time
from contextlib import suppress


class Proxy(socketserver.ThreadingTCPServer):
    """While `cut`, everything sent either way is lost without a word, as in a broken network.

    A new `target_port` holds for new connections, as when a host name gets a new address.
    """

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port = self.server_address[1]
        self.target_port = target_port
        self.cut = False
        self.delay = 0
        # For the first connection alone, as when a database that was asleep wakes.
        self.greeting_delay = 0
        self.ends = []
        self.forgotten = set()

    def forget_connections(self):
        """As a NAT does: the open ones carry nothing more, and neither end is told."""
        self.forgotten.update(self.ends)

    def close_connections(self):
        _hang_up(*self.ends)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.close_connections()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        asleep, self.server.greeting_delay = self.server.greeting_delay, 0
        time.sleep(asleep)
        target = ("127.0.0.1", self.server.target_port)
        with suppress(OSError), socket.create_connection(target) as upstream:
            self.server.ends += [self.request, upstream]
            replies = threading.Thread(target=self._copy, args=[upstream, self.request])
            replies.start()
            self._copy(self.request, upstream)
            replies.join()

    def _copy(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                if sink is self.request:
                    time.sleep(self.server.delay)
                if not self.server.cut and sink not in self.server.forgotten:
                    sink.sendall(data)
        if sink not in self.server.forgotten:
            _hang_up(source, sink)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
