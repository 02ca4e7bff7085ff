"""Hands the requests under a prefix to Follows, after the host's own middleware has seen them.

Middleware that is set up later wraps ours by itself. To come after what was set up earlier, such
as ProxyFix or a guard, ours takes the place of the app that the innermost one holds. Answering from
inside Flask would need no such step, but the host's `after_request` functions would then change
our replies. So that is done only behind middleware that does not show its app.
"""

from collections.abc import Iterable
from inspect import ismethod
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, request, request_started
from werkzeug.exceptions import SecurityError
from werkzeug.wsgi import get_path_info

from follows.web.paths import below

# The names under which middleware keeps the app that it wraps.
_INNER = ("app", "wsgi_app", "application")


class PrefixMiddleware:
    def __init__(self, host: Flask, prefix: str, ours: WSGIApplication) -> None:
        """Goes directly around Flask, so that it is inside ProxyFix whichever was set up first."""
        self._host, self._prefix, self._ours = host, prefix, ours
        if place := _innermost(host):
            self.app: WSGIApplication = getattr(*place)
            setattr(*place, self)
        else:
            # A plain function hides what it wraps, and it may be what guards the whole app.
            request_started.connect(self._answer_from_inside_flask, host)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return (self._ours if self._is_ours(environ) else self.app)(environ, start_response)

    def _answer_from_inside_flask(self, _host: Flask, **_extra: Any) -> None:
        if self._is_ours(request.environ):
            abort(Response.from_app(self._ours, request.environ, buffered=True))

    def _is_ours(self, environ: WSGIEnvironment) -> bool:
        if not below(self._prefix, "/" + get_path_info(environ).lstrip("/")):
            return False
        try:
            self._host.create_url_adapter(self._host.request_class(environ, False))
        except SecurityError:
            # The name is not one of the host's TRUSTED_HOSTS, so the host refuses it.
            return False
        return True


def _innermost(host: Flask) -> tuple[object, str] | None:
    """The object and attribute that hold Flask's own `wsgi_app`, if they can be found."""
    holder: object = host
    name: str | None = "wsgi_app"
    seen = []
    while name and holder not in seen:
        inner = getattr(holder, name)
        if ismethod(inner) and inner.__self__ is host:
            return holder, name
        seen.append(holder)
        holder, name = inner, next((n for n in _INNER if callable(getattr(inner, n, None))), None)
    return None
