"""Posts deliveries to a webhook's URL, signed as Standard Webhooks says.

It knows nothing of the event log, follows no redirect, and tries nothing twice.
"""

import hmac
import io
import os
import select
import socket
import ssl
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from importlib.metadata import version
from typing import Any
from urllib.parse import unquote, urlsplit

from werkzeug.http import parse_date

from follows.webhooks.deliveries import Delivery, Failure

DEADLINE_SECONDS = 10
# A reply's body is read only so that the connection can be used again.
MOST_REPLY_BYTES = 65_536

_HEADERS = {"Content-Type": "application/json", "User-Agent": f"Follows/{version('follows')}"}


class Poster:
    """Keeps one connection open between deliveries."""

    def __init__(self, url: str, secret: str) -> None:
        parts = urlsplit(url)
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        port = parts.port or kind.default_port
        self._connection = kind(str(parts.hostname), port, timeout=DEADLINE_SECONDS)
        self._target = (parts.path or "/") + (parts.query and f"?{parts.query}")
        self._key = b64decode(secret.removeprefix("whsec_"))
        self._headers = dict(_HEADERS)
        if parts.username is not None:
            credentials = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._headers["authorization"] = f"Basic {b64encode(credentials).decode()}"

    def deliver(self, delivery: Delivery) -> Failure | None:
        """Returns why it was not accepted, in words that quote neither the URL nor the reply."""
        connection, deadline = self._connection, time.monotonic() + DEADLINE_SECONDS
        connection.response_class = partial(_Reply, deadline=deadline)  # type: ignore[assignment]
        if connection.sock and _has_been_closed(connection.sock):
            connection.close()
        try:
            connection.request("POST", self._target, delivery.body, self._signed(delivery))
            reply = connection.getresponse()
        except (OSError, HTTPException, UnicodeError) as error:
            connection.close()
            return Failure(_in_words(error))
        accepted = 200 <= reply.status < 300
        # A 2xx stands, whatever becomes of its body.
        with reply, suppress(OSError, HTTPException, ValueError):
            if accepted and len(reply.read(MOST_REPLY_BYTES)) < MOST_REPLY_BYTES:
                return None
        connection.close()
        return None if accepted else _refusal(reply)

    def interrupt(self) -> None:
        """Makes a `deliver` that is waiting for its answer in another thread return at once."""
        if sock := self._connection.sock:
            with suppress(OSError):
                # The method of a TLS socket would drop its encryption first.
                socket.socket.shutdown(sock, socket.SHUT_RDWR)

    def close(self) -> None:
        self._connection.close()

    def _signed(self, delivery: Delivery) -> dict[str, str]:
        now = str(int(time.time()))
        signed = f"{delivery.id}.{now}.".encode() + (delivery.body or b"")
        signature = b64encode(hmac.digest(self._key, signed, "sha256")).decode()
        return self._headers | {
            "webhook-id": delivery.id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{signature}",
        }


class _Reply(HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, deadline: float, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_ReadUntil(deadline, sock, self.fp.detach()))

    def begin(self) -> None:
        """Skips interim replies, such as 103. Of those, http.client skips only 100."""
        super().begin()
        while 102 <= self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class _ReadUntil(io.RawIOBase):
    """Gives all reads one deadline. A socket's own timeout starts again with each byte."""

    def __init__(self, deadline: float, sock: socket.socket, stream: io.RawIOBase) -> None:
        self._deadline, self._sock, self._stream = deadline, sock, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        with suppress(OSError):
            self._sock.settimeout(DEADLINE_SECONDS)
        self._stream.close()
        super().close()


def _has_been_closed(idle: socket.socket) -> bool:
    poll = select.poll()
    poll.register(idle, select.POLLIN)
    return bool(poll.poll(0))


def _refusal(reply: HTTPResponse) -> Failure:
    words = f"HTTP {reply.status}"
    if 300 <= reply.status < 400:
        return Failure(f"{words}, and redirects are not followed")
    # Retry-After holds either seconds or a date.
    after = reply.headers.get("Retry-After", "").strip()
    if date := parse_date(after):
        return Failure(words, date.timestamp() - time.time(), gone=reply.status == 410)
    return Failure(words, float(after) if after.isdecimal() else 0, gone=reply.status == 410)


def _in_words(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"No answer within {DEADLINE_SECONDS} s"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The certificate was refused: {error.verify_message}"[:200]
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {error.reason}"
    if isinstance(error, socket.gaierror | UnicodeError):
        return "The host name was not found"
    if isinstance(error, OSError):
        return os.strerror(error.errno) if error.errno else "The connection ended with no answer"
    return "The answer was not HTTP"
