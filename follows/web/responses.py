"""Turns a view's result into the answer that was asked for: JSON, an htmx partial or a page."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from flask import Response, render_template

from follows import i18n
from follows.web.api import paging, user_ids
from follows.web.pages import flash
from follows.web.request import request
from follows.web.urls import here, way_back

Context = Mapping[str, Any]
Headers = Iterable[tuple[str, str]]

_VARY = ("Vary", "Accept, Authorization, Cookie, Follows-Act-As, HX-Request, HX-Request-Type")
_ENCODER = msgspec.json.Encoder()


def respond(
    result: object,
    *,
    status: int = 200,
    page: str = "",
    partial: str = "",
    context: Context | Callable[[], Context] = dict,
    redirect: str = "",
    message: str = "",
    undo: str = "",
    headers: Headers = (),
) -> Response:
    """`status` and `headers` apply to JSON. Templates get `result`, `message` and the `context`.

    A function as `context` spares JSON the reads that only HTML needs. After a form, the browser
    is sent to `redirect`, or back where it came from, and is shown `message` there, with
    a button that PUTs to `undo`. A result's `next_cursor` becomes the `Link` header, or the
    templates' `more`.
    """
    answer, more = request.answer, paging.next_url(getattr(result, "next_cursor", None))
    if answer == "json":
        if request.caller.external_ids_only:
            user_ids.add_external_ids(result)
        link = [("Link", f'<{more}>; rel="next"')] if more else []
        return json_response(result, status, [*headers, *link])
    if answer == "page" and (first_page := _first_page_if_past_the_end(result)):
        return redirect_to(first_page)
    template = partial if partial and answer == "partial" else page
    if redirect and not (partial and answer == "partial"):
        return redirect_to(redirect, message, undo)
    if not template and request.method not in ("GET", "HEAD"):
        return redirect_to(way_back(), message)
    values = {"more": more, **(context() if callable(context) else context)}
    return html_response(template or "data.html", result=result, message=message, **values)


def json_response(
    result: object, status: int = 200, headers: Headers = (), mimetype: str = "application/json"
) -> Response:
    body = b"" if status == 204 else _ENCODER.encode(result)
    fields = [_VARY, *headers]
    if status == 200 and request.method in ("GET", "HEAD"):
        tag = hashlib.blake2b(body, digest_size=12).hexdigest()
        fields += (("ETag", f'"{tag}"'), ("Cache-Control", "private, no-cache"))
        if "HTTP_IF_NONE_MATCH" in request.environ and request.if_none_match.contains_weak(tag):
            body, status = b"", 304
    else:
        fields.append(("Cache-Control", "no-store"))
    response = Response(body, status, fields, content_type=mimetype)
    if not body:
        del response.headers["Content-Type"]
    return response


def html_response(template: str, status: int = 200, /, **context: Any) -> Response:
    """To htmx, a page's template gives its content without the layout around it."""
    body = render_template(template, **context)
    # A stored page would let Back show an old button, or a private list after signing out.
    fields = [*in_a_language(), ("Cache-Control", "no-store")]
    return Response(body, status, fields)


def in_a_language() -> list[tuple[str, str]]:
    return [("Vary", f"{_VARY[1]}, Accept-Language"), ("Content-Language", i18n.current().code)]


def redirect_to(path: str, message: str = "", undo: str = "") -> Response:
    if message:
        flash.leave(message, undo)
    if request.answer == "partial":
        return Response(
            status=200, headers=[_VARY, ("HX-Redirect", quote(path, safe="/?&=%@:+,#"))]
        )
    return Response(status=303, headers=[_VARY, ("Location", path)])


def _first_page_if_past_the_end(result: object) -> str:
    """A later page whose rows have all gone would look like an empty list."""
    if getattr(result, "items", None) != [] or request.method != "GET":
        return ""
    if not any(paging.is_past_the_start(name) for name in paging.PLACES):
        return ""
    kept = [pair for pair in request.args.items(multi=True) if pair[0] not in paging.PLACES]
    return here() + (f"?{urlencode(kept)}" if kept else "")
