"""Takes in a request's whole body before Flask sees the request, under any WSGI server."""

import io
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO
from urllib.parse import parse_qs
from wsgiref.types import WSGIEnvironment

from follows.accounts import pictures
from follows.errors import Malformed, Problem, TooLarge, Unavailable
from follows.i18n import _
from follows.store.heavy import HeavyWork

MOST_BODY_BYTES = 1024 * 1024
# This leaves room for the form around a portrait.
MOST_UPLOAD_BYTES = pictures.MOST_BYTES + 64 * 1024
MOST_FIELDS = 5000
# The rest of a body waits in a temporary file.
IN_MEMORY_BYTES = 64 * 1024
# What a server sets here, if it knows why it could not hand over the whole body.
REFUSAL = "follows.refusal"

_UPLOADS = HeavyWork(at_once=1)


def body_limit(environ: WSGIEnvironment) -> int:
    is_form_with_files = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
    return MOST_UPLOAD_BYTES if is_form_with_files or _is_portrait(environ) else MOST_BODY_BYTES


def declared_length(environ: WSGIEnvironment) -> int | None:
    declared = environ.get("CONTENT_LENGTH", "")
    return int(declared[:20]) if declared.isdecimal() else None


def take_in(environ: WSGIEnvironment, until_answered: ExitStack) -> None:
    """A body that is refused becomes an empty one, and `require_whole` then says why."""
    try:
        body = until_answered.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
        require_whole(environ)
        _copy(environ, body)
        size = body.tell()
        if size > MOST_BODY_BYTES:
            until_answered.enter_context(_UPLOADS.turn())
        _settle_type_and_method(environ, body)
        body.seek(0)
        environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(size)})
    except Problem as problem:
        environ.update({"wsgi.input": io.BytesIO(), "CONTENT_LENGTH": "0", REFUSAL: problem})
    environ.pop("HTTP_TRANSFER_ENCODING", None)


def require_whole(environ: WSGIEnvironment) -> None:
    """Runs before every view, since even one that reads no body must not act on half a request."""
    if refusal := environ.get(REFUSAL):
        # It was worded before the reader's language was known.
        refusal.message = _(refusal.message)
        raise too_large(body_limit(environ)) if isinstance(refusal, TooLarge) else refusal


def incomplete() -> Malformed:
    message = _("The request did not arrive whole, so nothing was changed. Send it again.")
    return Malformed("incomplete-request", message)


def no_room() -> Unavailable:
    return Unavailable("busy", _("The site has no room for this upload. Try again in a moment."))


def _copy(environ: WSGIEnvironment, body: IO[bytes]) -> None:
    limit, declared = body_limit(environ), declared_length(environ)
    if declared is not None:
        wanted = declared
    elif environ.get("wsgi.input_terminated"):
        # Reading one byte too many shows that a chunked body is too long, and does not cut it.
        wanted = limit + 1
    elif "HTTP_TRANSFER_ENCODING" in environ:
        raise Malformed("length-required", "This server needs a Content-Length with a body.")
    else:
        wanted = 0
    if (declared or 0) > limit:
        raise too_large(limit)
    try:
        while wanted and (piece := _read(environ, min(wanted, IN_MEMORY_BYTES))):
            wanted -= body.write(piece)
    except OSError:
        raise no_room() from None
    if body.tell() > limit:
        raise too_large(limit)
    if declared and wanted:
        raise incomplete()


def _read(environ: WSGIEnvironment, most: int) -> bytes:
    try:
        piece: bytes = environ["wsgi.input"].read(most)
    except Exception:
        # Each server has errors of its own for a lost client or a broken chunk.
        raise incomplete() from None
    return piece


def _settle_type_and_method(environ: WSGIEnvironment, body: IO[bytes]) -> None:
    """Routing needs `_method`, and it comes before Flask would read a form."""
    fields = environ.get("QUERY_STRING", "")
    if environ.get("CONTENT_TYPE", "").lower().startswith("application/x-www-form-urlencoded"):
        body.seek(0)
        form = body.read(MOST_BODY_BYTES + 1)
        # curl labels whatever it sends as a form.
        if form.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            environ["CONTENT_TYPE"] = "application/json"
        elif _is_portrait(environ) and b"\0" in form:
            environ["CONTENT_TYPE"] = "application/octet-stream"
        elif len(form) > MOST_BODY_BYTES or form.count(b"&") >= MOST_FIELDS:
            raise too_large(MOST_BODY_BYTES)
        else:
            fields += "&" + form.decode("latin-1")
    if environ["REQUEST_METHOD"] == "POST" and "_method=" in fields:
        method = parse_qs(fields).get("_method", [""])[-1].upper()
        if method in ("DELETE", "PATCH", "PUT"):
            environ["REQUEST_METHOD"] = method


def _is_portrait(environ: WSGIEnvironment) -> bool:
    return bool(environ.get("PATH_INFO", "").endswith("/portrait"))


def too_large(limit: int) -> TooLarge:
    message = _(
        "This can be at most {most} MB, in at most {fields} fields.",
        most=limit >> 20,
        fields=MOST_FIELDS,
    )
    return TooLarge("too-large", message)
