"""What happens around Flask: request ids, security headers, CORS and metrics."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from follows.common import logs, metrics
from follows.settings import Settings
from follows.web import bodies, security

Headers = list[tuple[str, str]]

ENDPOINT = "follows.endpoint"

_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"),
    (
        "Access-Control-Allow-Headers",
        "Authorization, Content-Type, If-Match, If-None-Match, X-Request-ID",
    ),
    ("Access-Control-Max-Age", "3600"),
]
_EXPOSED = ("Access-Control-Expose-Headers", "ETag, Link, Location, Retry-After, X-Request-ID")
_GIVEN_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_ONE_TIME_TOKEN = re.compile(r"(?<=/links/).*", re.DOTALL | re.IGNORECASE)


class Middleware:
    def __init__(self, app: WSGIApplication, settings: Settings, start_worker: Callable[[], None]):
        self._app = app
        self._settings = settings
        self._start_worker = start_worker
        self._security_headers = security.headers(settings)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = time.perf_counter()
        # The worker starts with a process's first request, since WSGI has no hook after a fork.
        self._start_worker()
        given = environ.get("HTTP_X_REQUEST_ID")
        request_id = given if given and _GIVEN_ID.fullmatch(given) else os.urandom(8).hex()
        logs.request_id.set(request_id)

        def start(status: str, headers: Headers, exc_info: Any = None) -> Any:
            headers = [*headers, *self._security_headers, ("X-Request-ID", request_id)]
            if self._settings.cors_origins:
                headers += self._cors_headers(environ)
            self._measure_and_log(environ, status[:3], time.perf_counter() - began)
            return start_response(status, headers, exc_info)

        if environ["REQUEST_METHOD"] == "GET":
            return self._app(environ, start)
        with ExitStack() as body_resources:
            bodies.take_in(environ, body_resources)
            return self._app(environ, start)

    def _cors_headers(self, environ: WSGIEnvironment) -> Headers:
        """Credentials are never allowed, so another origin must send a key and not our cookie."""
        origin = environ.get("HTTP_ORIGIN", "")
        if origin not in self._settings.cors_origins:
            return [("Vary", "Origin")]
        extra = _PREFLIGHT if environ["REQUEST_METHOD"] == "OPTIONS" else [_EXPOSED]
        return [("Vary", "Origin"), ("Access-Control-Allow-Origin", origin), *extra]

    def _measure_and_log(self, environ: WSGIEnvironment, status: str, seconds: float) -> None:
        requests, latency = _meters(environ.get(ENDPOINT) or "unknown", status)
        requests.inc()
        latency.observe(seconds)
        if self._settings.access_log:
            path = _ONE_TIME_TOKEN.sub("...", environ.get("PATH_INFO", ""))
            method = environ["REQUEST_METHOD"]
            logs.log.info("%s %a %s %.1f ms", method, path[:200], status, seconds * 1000)


@cache
def _meters(endpoint: str, status: str) -> tuple[Any, Any]:
    return metrics.REQUESTS.labels(endpoint, status), metrics.LATENCY.labels(endpoint)
