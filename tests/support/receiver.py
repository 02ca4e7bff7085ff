"""A host's webhook endpoint, on loopback. It verifies each delivery with the standard's library."""

import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.servers import free_port, wait_until


class Delivery(NamedTuple):
    id: str
    body: bytes
    message: dict
    path: str
    headers: dict
    at: float

    @property
    def items(self):
        return self.message["data"].get("items", [])


def status(code, **headers):
    def answer(handler):
        handler.send_response(code)
        for name, value in {"Content-Length": "0", **headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        return 200 <= code < 300

    return answer


def hang(handler):
    """Until the sender hangs up."""
    handler.close_connection = True
    handler.rfile.read(1)


def hang_up(handler):
    handler.close_connection = True


def trickle(start):
    """Goes on with a byte at a time, each soon enough for a socket's timeout."""

    def answer(handler):
        handler.close_connection = True
        handler.wfile.write(start)
        for _ in range(600):
            time.sleep(0.05)
            handler.wfile.write(b"x")

    return answer


class Receiver:
    """Set `secret`. It gives each of `script` once, and then `answer`. `tls` is an SSLContext."""

    def __init__(self, tls=None):
        self.port, self.tls = free_port(), tls
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/hook"
        self.secret = None
        self.script, self.answer = [], status(204)
        self.tries, self.accepted, self.unverified, self.connections = [], [], [], []
        self._server = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert self.unverified == []

    def start(self):
        self._server = server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        server.receiver = self
        if self.tls:
            server.socket = self.tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
        for connection in self.connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    @property
    def events(self):
        """Of the accepted deliveries, each of which counts once."""
        return [item for one in {d.id: d for d in self.accepted}.values() for item in one.items]

    def wait_for_tries(self, count):
        wait_until(lambda: len(self.tries) >= count, what=f"{count} tries")
        return self.tries

    def wait_for_events(self, count):
        wait_until(lambda: len(self.events) >= count, what=f"{count} events")
        return self.events


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.receiver.connections.append(self.connection)
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        receiver, headers = self.server.receiver, dict(self.headers)
        length = int(headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return hang_up(self)
        try:
            message = Webhook(receiver.secret).verify(body, headers)
        except WebhookVerificationError as error:
            receiver.unverified.append(error)
            return status(400)(self)
        answer = receiver.script.pop(0) if receiver.script else receiver.answer
        delivery = Delivery(
            headers["webhook-id"], body, message, self.path, headers, time.monotonic()
        )
        receiver.tries.append(delivery)
        if answer(self):
            receiver.accepted.append(delivery)
        return None

    def log_message(self, *_):
        pass
