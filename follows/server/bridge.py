"""Runs the WSGI app under uvicorn, so that no thread ever waits for a client.

The event loop gathers the whole body before a thread sees the request, and a long reply is made a
piece at a time, as the client takes it. Uvicorn's own adapter and a2wsgi keep a thread meanwhile.
"""

import asyncio
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import Context
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from follows.server.connections import CUT_SHORT
from follows.server.threads import Threads
from follows.web import bodies

Message = dict[str, Any]

PIECE_BYTES = 64 * 1024
# Of all the bodies that one process holds in temporary files.
MOST_SPOOLED_BYTES = 2 << 30


class Bridge:
    def __init__(self, app: WSGIApplication, threads: Threads) -> None:
        self._app = app
        self._threads = threads
        self._spooled = 0

    async def answer(self, scope: Message, receive: Callable[[], Any], send: Any) -> None:
        environ = _environ(scope)
        if "CONTENT_LENGTH" not in environ and "HTTP_TRANSFER_ENCODING" not in environ:
            await self._reply(environ, receive, send)
            return
        with SpooledTemporaryFile(bodies.IN_MEMORY_BYTES) as body:
            gathered = _Gathered(body)
            try:
                if await self._gather(environ, receive, gathered):
                    if CUT_SHORT in scope:
                        environ[bodies.REFUSAL] = bodies.incomplete()
                    environ["wsgi.input"] = body
                    await self._reply(environ, receive, send)
            finally:
                self._spooled -= gathered.size

    async def _gather(
        self, environ: WSGIEnvironment, receive: Callable[[], Any], gathered: "_Gathered"
    ) -> bool:
        """False if the client has gone. Stops at the limit, past which the app refuses a body."""
        limit = bodies.body_limit(environ)
        more = (bodies.declared_length(environ) or 0) <= limit
        try:
            while more and gathered.size <= limit:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return False
                more = message["more_body"]
                self._spooled += gathered.add(message.pop("body"))
                if self._spooled > MOST_SPOOLED_BYTES and gathered.size > bodies.IN_MEMORY_BYTES:
                    raise OSError
            gathered.file.seek(0)
        except OSError:
            environ[bodies.REFUSAL] = bodies.no_room()
        return True

    async def _reply(self, environ: WSGIEnvironment, receive: Callable[[], Any], send: Any) -> None:
        reply = _Reply(self._app, environ)
        piece = await self._threads.run(reply.next_piece)
        await send(reply.start)
        if not reply.finished:
            gone = asyncio.create_task(_disconnection(receive))
            try:
                while not (reply.finished or gone.done()):
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                    piece = await self._threads.run(reply.next_piece)
            finally:
                gone.cancel()
                await self._threads.run(reply.close)
        await send({"type": "http.response.body", "body": piece})


class _Gathered:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.size = 0

    def add(self, piece: bytes) -> int:
        self.size += self.file.write(piece)
        return len(piece)


class _Reply:
    """Its pieces may be made by different threads, so it keeps Flask's context itself."""

    def __init__(self, app: WSGIApplication, environ: WSGIEnvironment) -> None:
        self.start: Message = {}
        self.finished = False
        self._context = Context()
        self._pieces = self._make_pieces(app, environ)

    def next_piece(self) -> bytes:
        return self._context.run(next, self._pieces)

    def close(self) -> None:
        self._context.run(self._pieces.close)  # type: ignore[attr-defined]

    def _make_pieces(self, app: WSGIApplication, environ: WSGIEnvironment) -> Iterator[bytes]:
        parts: Iterable[bytes] = app(environ, self._start_response)
        piece = b""
        try:
            for part in parts:
                piece += part
                if len(piece) >= PIECE_BYTES:
                    yield piece
                    piece = b""
        finally:
            if hasattr(parts, "close"):
                parts.close()
        self.finished = True
        yield piece

    def _start_response(
        self, status: str, headers: list[tuple[str, str]], exc_info: Any = None
    ) -> Any:
        encoded = [(name.encode(), value.encode("latin-1")) for name, value in headers]
        self.start = {"type": "http.response.start", "status": int(status[:3]), "headers": encoded}


async def _disconnection(receive: Callable[[], Any]) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _environ(scope: Message) -> WSGIEnvironment:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "RAW_URI": scope["raw_path"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": "HTTP/" + scope["http_version"],
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(),
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").upper(), raw_value.decode("latin-1")
        # X_Forwarded_For would pass a proxy unchecked, and then be taken for X-Forwarded-For.
        if "_" in name:
            continue
        key = name.replace("-", "_")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = "HTTP_" + key
        if key in environ:
            value = environ[key] + ("; " if key == "HTTP_COOKIE" else ",") + value
        environ[key] = value
    return environ
