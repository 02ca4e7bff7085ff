"""Uvicorn's HTTP connection, with the limits that a server needs when no proxy is in front."""

import asyncio
import re
import socket
import string
import struct
import time
from collections import deque
from typing import Any, cast
from urllib.parse import quote

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

STALL_SECONDS = 30
MOST_CONNECTIONS = 1024
MOST_HEAD_BYTES = 128 * 1024
MOST_PIPELINED = 100
# Set in a request's scope when its client stopped sending before the end of the body.
CUT_SHORT = "follows.cut_short"

# With megabytes waiting in the kernel, a slow reader would look like one that has stopped.
_MOST_UNSENT_BYTES = 64 * 1024
_REQUEST_LINE = re.compile(rb"\A[A-Z]+ /\S* HTTP/1")


class _HeadWithBody:
    """Uvicorn sends a reply's head by itself, and each sending costs a tenth of a short request."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head:
            self._transport.write(self._head + data)
            self._head = b""
        elif self._head is None and not data.startswith(b"HTTP/1.1 100 "):
            self._head = data
        else:
            self._transport.write(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    _unsent = 0
    _answering: RequestResponseCycle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._socket = transport.get_extra_info("socket")
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _MOST_UNSENT_BYTES)
        self._note_progress()
        self._watch()
        if len(self.connections) > MOST_CONNECTIONS:
            # To refuse the newcomer would let clients that trickle keep everyone else out.
            waiting = (c for c in cast(set[Connection], self.connections) if c._waits_for_client())
            min(waiting, key=lambda connection: connection._progress_at)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        # Uvicorn tells only the last of several pipelined requests.
        if self._answering and not self._answering.response_complete:
            self._answering.disconnected = True
            self._answering.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._note_progress()
        if not (data.isascii() or self._head_bytes or (self.cycle and self.cycle.more_body)):
            # curl sends ?q=Zürich as it was typed, and the parser takes only ASCII.
            data = _REQUEST_LINE.sub(lambda line: quote(line[0], string.printable).encode(), data)
        self._head_bytes += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self.send_400_response("This is not a valid HTTP request.")
        else:
            if self._head_bytes > MOST_HEAD_BYTES:
                self.send_400_response("The request's headers are too long.")

    def on_headers_complete(self) -> None:
        if len(self.pipeline) > MOST_PIPELINED:
            raise OverflowError
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            # Trailers would be taken for headers, which a proxy has not checked.
            self.headers = cast(Any, deque(maxlen=0))

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            # Uvicorn would also set a timer after each reply, for what `_watch` does.
            self.flow.resume_reading()

    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has closed only its own half can still be answered."""
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return False
        if cycle.more_body:
            cast(dict[str, Any], cycle.scope)[CUT_SHORT] = True
        cycle.more_body = cycle.keep_alive = False
        cycle.message_event.set()
        return True

    def resume_writing(self) -> None:
        self._note_progress()
        super().resume_writing()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        if cycle.scope["method"] != "HEAD":
            cycle.transport = cast(asyncio.Transport, _HeadWithBody(self.transport))
        super()._start_asgi_task(cycle, app)

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's client and `curl --http2` offer HTTP/2, and the parser then skips the body."""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            self.send_400_response("This is not a proxy.")
            return
        head = [b"%b %b HTTP/%b" % (method, self.url, version)]
        head += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.data_received(b"\r\n".join([*head, b"", rest]))

    def _watch(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent or not self._waits_for_client():
            self._note_progress()
        self._unsent = unsent
        self._next_look = self.loop.call_later(STALL_SECONDS / 30, self._watch)
        if time.monotonic() - self._progress_at < STALL_SECONDS:
            return
        if self.cycle and self.cycle.response_complete and not unsent:
            self.transport.close()
        else:
            self._drop()

    def _waits_for_client(self) -> bool:
        cycle = self.cycle
        being_answered = cycle is not None and not (cycle.more_body or cycle.response_complete)
        return not being_answered or self.transport.get_write_buffer_size() > 0

    def _note_progress(self) -> None:
        self._progress_at = time.monotonic()

    def _drop(self) -> None:
        self.connections.discard(self)
        # With a reset, or the kernel would keep the connection for what is still unsent.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.transport.abort()
