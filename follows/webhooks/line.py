"""One connection to a webhook's URL. It follows no redirect, and tries nothing twice."""

import os
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime
from http.client import HTTPException
from importlib.metadata import version
from urllib.parse import unquote

from standardwebhooks import Webhook
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError
from urllib3.util import make_headers, parse_url

from follows.common.logs import root_cause

DEADLINE_SECONDS = 10
# A reply's body is read only so that the connection can be used again.
MOST_REPLY_BYTES = 65_536

_HEADERS = {"Content-Type": "application/json", "User-Agent": f"Follows/{version('follows')}"}


class Line:
    def __init__(self, url: str, secret: str) -> None:
        self._url = parse_url(url)
        self._signer = Webhook(secret)
        self._exchange: _Exchange | None = None

    def post(self, message_id: str, body: bytes) -> str | None:
        """Returns why it was not accepted, in words that quote neither the URL nor the reply."""
        now = datetime.now(UTC)
        headers = _HEADERS | {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        if self._url.auth:
            user, _, password = unquote(self._url.auth).partition(":")
            headers |= make_headers(basic_auth=f"{user}:{password}", basic_auth_encoding="utf-8")
        self._exchange = exchange = _Exchange(self._connection(), self._url.request_uri)
        # A socket's timeout starts again with each byte, and looking up a name has none.
        threading.Thread(target=exchange.run, args=[headers, body], daemon=True).start()
        if not exchange.over.wait(DEADLINE_SECONDS):
            error = exchange.error
            exchange.abandon()
            return error
        return exchange.error

    def close(self) -> None:
        """For any thread. A `post` that is under way returns at once."""
        if self._exchange:
            self._exchange.abandon()

    def _connection(self) -> HTTPConnection:
        if (last := self._exchange) and not last.abandoned:
            if not last.connection.is_connected:
                last.connection.close()
            return last.connection
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        host, port = str(self._url.host).strip("[]"), self._url.port or kind.default_port
        return kind(host, port, timeout=DEADLINE_SECONDS + 1)


class _Exchange:
    def __init__(self, connection: HTTPConnection, target: str) -> None:
        self.connection = connection
        self.error: str | None = f"No answer within {DEADLINE_SECONDS} s"
        self.over = threading.Event()
        self.abandoned = False
        self._target = target
        self._socket: socket.socket | None = None
        self._ending = threading.Lock()

    def run(self, headers: dict[str, str], body: bytes) -> None:
        is_reusable = False
        try:
            if self.connection.is_closed:
                self.connection.connect()
            self._socket = self.connection.sock
            if not self.abandoned:
                is_reusable = self._send(headers, body)
        except (OSError, HTTPError, HTTPException, UnicodeError) as error:
            # A 2xx stands, whatever becomes of its body.
            self.error = self.error and _in_words(error)
        finally:
            with self._ending:
                if self.abandoned or not is_reusable:
                    self.connection.close()
                self.over.set()

    def abandon(self) -> None:
        with self._ending:
            if self.abandoned:
                return
            self.abandoned = True
            if self.over.is_set():
                self.connection.close()
            elif self._socket:
                with suppress(OSError):
                    # The method of a TLS socket would drop its encryption first.
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
            self.over.set()

    def _send(self, headers: dict[str, str], body: bytes) -> bool:
        self.connection.request(
            "POST", self._target, body, headers, preload_content=False, decode_content=False
        )
        with self.connection.getresponse() as reply:
            self.error = None if 200 <= reply.status < 300 else _refusal(reply.status)
            return not self.error and len(reply.read(MOST_REPLY_BYTES)) < MOST_REPLY_BYTES


def _refusal(status: int) -> str:
    return f"HTTP {status}" + (", and redirects are not followed" if 300 <= status < 400 else "")


def _in_words(error: BaseException) -> str:
    cause = root_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"The certificate was refused: {cause.verify_message}"[:200]
    if isinstance(cause, ssl.SSLError):
        return f"TLS failed: {cause.reason}"
    if isinstance(cause, socket.gaierror | UnicodeError):
        return "The host name was not found"
    if isinstance(cause, OSError) and cause.errno:
        return os.strerror(cause.errno)
    if isinstance(cause, OSError):
        return "The connection ended with no answer"
    return "The answer was not HTTP"
