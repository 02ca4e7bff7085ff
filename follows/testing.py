"""A site for a host's own tests."""

import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler
from werkzeug.wsgi import ClosingIterator

from follows.accounts import keys
from follows.db import audit
from follows.factory import create_app
from follows.host import Follows
from follows.hosting import temporary
from follows.operations import closing
from follows.settings import Settings


@contextmanager
def empty(social: Follows[Any]) -> Iterator[None]:
    """Inside the block, `social` has an empty, temporary site, whatever its settings name."""
    blocks = social._options.empty_sites
    blocks.append({})
    try:
        yield
    finally:
        for made in blocks.pop().values():
            made.close()


class Site(NamedTuple):
    url: str
    # A service key with every scope but `staff`.
    key: str


@contextmanager
def site(**settings: Any) -> Iterator[Site]:
    """Serves an empty site on loopback, and leaves nothing behind. Takes fields of `Settings`."""
    with ExitStack() as until_the_end:
        folder = Path(until_the_end.enter_context(tempfile.TemporaryDirectory(prefix="follows-")))
        chosen = Settings(**{"data_dir": folder, "redis_url": "", **settings})
        if chosen.data_dir == folder:
            temporary.lay_database(chosen)
        app = create_app(chosen)
        until_the_end.callback(closing.close, app)
        with app.app_context():
            _, key = keys.create_service(audit.COMMAND_LINE, "tests")
        server = _Server("127.0.0.1", 0, closing_replies(app), _QuietHandler)
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        until_the_end.callback(thread.join)
        until_the_end.callback(server.shutdown)
        yield Site(f"http://127.0.0.1:{server.port}", key)


def closing_replies(app: WSGIApplication) -> WSGIApplication:
    """Werkzeug's server leaves a reply's file open if the client resets the connection."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        reply = ClosingIterator(app(environ, start_response))
        try:
            # `yield from` would close it a second time.
            for part in reply:  # noqa: UP028
                yield part
        finally:
            reply.close()

    return answer


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, *_: object, **__: object) -> None:
        pass


class _Server(ThreadedWSGIServer):
    daemon_threads = False

    def __init__(self, *args: Any) -> None:
        self._clients: WeakSet[socket.socket] = WeakSet()
        super().__init__(*args)

    def get_request(self) -> tuple[socket.socket, Any]:
        client, address = super().get_request()
        self._clients.add(client)
        return client, address

    def server_close(self) -> None:
        """It waits for every thread, and a browser keeps spare connections open."""
        for client in self._clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
        super().server_close()
