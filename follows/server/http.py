"""Runs waitress in one server process.

Waitress takes in a whole request before a thread sees it, and holds a reply until the client has
taken it. So a slow client keeps a connection, but never a thread.
"""

import logging
import socket
import string
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, cast
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from werkzeug.wsgi import ClosingIterator

from follows.errors import Unavailable
from follows.server import connections
from follows.store.heavy import HeavyWork
from follows.web import bodies

STOP_SECONDS = 10
# The address and the headers together. Waitress names this number when it refuses them.
MOST_HEAD_BYTES = 128 * 1024
# Well above the app's own limits, so that a photo that is too large gets the app's message.
MOST_BODY_BYTES = 64 * 1024 * 1024

_SWEEP_SECONDS = 0.2
_DOWNLOADS = HeavyWork(at_once=2)


def serve(
    app: WSGIApplication, listener: socket.socket, threads: int, should_stop: Callable[[], bool]
) -> None:
    """Waitress's own `run` cannot let requests finish when it stops, so this turns its loop."""
    sockets: dict[int, Any] = {}
    server = _create_server(_with_downloads_in_turn(app), listener, threads, sockets)
    clients = cast(dict[int, HTTPChannel], server.active_channels).values()

    def serve_for_a_moment() -> None:
        until = time.monotonic() + _SWEEP_SECONDS
        while True:
            wasyncore.loop(_SWEEP_SECONDS, use_poll=True, map=sockets, count=1)
            if time.monotonic() > until or len(clients) > connections.MOST_CONNECTIONS:
                break
        connections.drop_stalled(list(clients))

    while not should_stop():
        serve_for_a_moment()

    server.del_channel()
    listener.close()
    deadline = time.monotonic() + STOP_SECONDS
    while clients and time.monotonic() < deadline:
        connections.close_idle(list(clients))
        serve_for_a_moment()


def _create_server(
    app: WSGIApplication, listener: socket.socket, threads: int, sockets: dict[int, Any]
) -> BaseWSGIServer:
    # It would warn each time that a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # With megabytes waiting in the kernel, a slow reader would look like one that has stopped.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 64 * 1024)
    server = create_server(
        app,
        map=sockets,
        sockets=[listener],
        threads=threads,
        server_name=listener.getsockname()[0],
        ident="",
        log_socket_errors=False,
        # The app reads X-Forwarded-For itself, as FOLLOWS_TRUSTED_PROXIES says.
        clear_untrusted_proxy_headers=False,
        max_request_header_size=MOST_HEAD_BYTES,
        max_request_body_size=MOST_BODY_BYTES,
        recv_bytes=64 * 1024,
        # Longer bodies and replies wait in temporary files.
        inbuf_overflow=bodies.IN_MEMORY_BYTES,
        outbuf_overflow=256 * 1024,
        # At these two limits waitress would wait for slow clients. `drop_stalled` acts before them.
        outbuf_high_watermark=2 * connections.MOST_WAITING_BYTES,
        connection_limit=2 * connections.MOST_CONNECTIONS,
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class = _Channel
    return server


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        """curl sends ?q=Zürich as it was typed, and waitress takes only ASCII in an address."""
        first_line, line_end, headers = header_plus.partition(b"\r\n")
        super().parse_header(quote(first_line, string.printable).encode() + line_end + headers)


class _Channel(HTTPChannel):
    parser_class = _Parser


def _with_downloads_in_turn(app: WSGIApplication) -> WSGIApplication:
    """A download is made at full speed even if nobody reads it, so many would take every thread."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].endswith(".csv"):
            return app(environ, start_response)
        with ExitStack() as turn:
            try:
                turn.enter_context(_DOWNLOADS.turn())
            except Unavailable as busy:
                environ[bodies.REFUSAL] = busy
            return ClosingIterator(app(environ, start_response), turn.pop_all().close)

    return answer
