"""Takes in a request's body before Flask sees the request."""

import io
from typing import Any
from urllib.parse import parse_qs
from wsgiref.types import WSGIEnvironment

from follows.accounts import pictures

MOST_BODY_BYTES = 1024 * 1024
# A portrait, and the form around it.
MOST_UPLOAD_BYTES = pictures.MOST_BYTES + 64 * 1024


def body_limit(environ: WSGIEnvironment) -> int:
    is_form_with_files = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
    is_upload = is_form_with_files or environ.get("PATH_INFO", "").endswith("/portrait")
    return MOST_UPLOAD_BYTES if is_upload else MOST_BODY_BYTES


def take_in(environ: WSGIEnvironment) -> None:
    """Routing needs `_method`, and it comes before Flask would read a form."""
    content_type = environ.get("CONTENT_TYPE", "")
    limit, declared = body_limit(environ), environ.get("CONTENT_LENGTH", "")
    if declared.isdecimal() and len(declared) < 20:
        wanted = int(declared) if int(declared) <= limit else 0
    else:
        # One byte too many, so that a long chunked body is refused instead of cut short.
        wanted = limit + 1 if environ.get("wsgi.input_terminated") else 0
    body = _read(environ["wsgi.input"], wanted)
    if body:
        environ.pop("HTTP_TRANSFER_ENCODING", None)
        environ.update(
            {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": declared or str(len(body))}
        )

    fields = environ.get("QUERY_STRING", "")
    if content_type.lower().startswith("application/x-www-form-urlencoded"):
        if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            # As `curl -d` sends it.
            environ["CONTENT_TYPE"] = "application/json"
        else:
            fields += "&" + body.decode("latin-1")
    if environ["REQUEST_METHOD"] == "POST" and "_method=" in fields:
        method = parse_qs(fields).get("_method", [""])[-1].upper()
        if method in ("DELETE", "PATCH", "PUT"):
            environ["REQUEST_METHOD"] = method


def _read(stream: Any, wanted: int) -> bytes:
    chunks = []
    while wanted > 0 and (chunk := stream.read(min(wanted, 1 << 16))):
        chunks.append(chunk)
        wanted -= len(chunk)
    return b"".join(chunks)
