"""Joins a site to a Django project: its settings, its requests and its database connections."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core import mail
from django.core.signals import setting_changed
from django.db import connections
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import resolve_url
from django.urls import get_script_prefix
from django.utils.translation import get_language
from werkzeug.wrappers import Response

from follows.hosting import configuration
from follows.hosting.installation import Installation, Options
from follows.hosting.records import Person
from follows.hosting.site import HostedSite
from follows.settings import VARIABLES
from follows.web import paths


class DjangoInstallation(Installation):
    def __init__(self, options: Options, describe: Callable[[Any], Person]) -> None:
        super().__init__(options)
        self._describe = describe
        self._is_under_test = False
        setting_changed.connect(self._notice_tests)

    @property
    def root(self) -> str:
        return str(get_script_prefix()).rstrip("/") + self.prefix

    def hosts_language(self) -> str | None:
        language: str | None = get_language()
        return language

    def has_path(self, path: str) -> bool:
        return paths.below(self.prefix, path) is not None

    def answer(self, request: HttpRequest) -> HttpResponseBase:
        def ask() -> tuple[Person | None, str | None]:
            person = self._describe(request.user) if request.user.is_authenticated else None
            return person, self.hosts_language()

        def pages(environ: WSGIEnvironment, start_response: StartResponse) -> Any:
            return self._serve_below_the_prefix(environ, start_response, ask)

        # Under ASGI, Django would gather a stream anyway, and outside the context that it needs.
        can_stream = _is_wsgi(request)
        return _for_django(Response.from_app(pages, _environ(request)), can_stream)

    @contextmanager
    def _hosts_context(self) -> Iterator[None]:
        """Django renews its connections around each request, and a handler runs outside any."""
        _close_old_connections()
        try:
            yield
        finally:
            _close_old_connections()

    def _read_settings(self) -> dict[str, Any]:
        found = configuration.variables({name: getattr(settings, name, None) for name in VARIABLES})
        given = self._options.settings
        if not (given and given.sign_in_url):
            found.setdefault("FOLLOWS_SIGN_IN_URL", resolve_url(settings.LOGIN_URL))
        folder = Path(getattr(settings, "BASE_DIR", ""), "instance", "follows").resolve()
        chosen = {"data_dir": folder} | configuration.chosen(found, given, "")
        return configuration.without_places(chosen) if self._is_under_test else chosen

    def _real_site(self) -> HostedSite:
        if "testserver" in settings.ALLOWED_HOSTS:
            self._notice_tests()
        return self._site

    def _notice_tests(self, **_: object) -> None:
        """Test runners make an outbox, and allow the host "testserver" unless a test overrides it.

        A real site may have an outbox too, so that alone is not enough.
        """
        if hasattr(mail, "outbox") and not self._is_under_test:
            self._is_under_test = True
            self._site.close()


def _close_old_connections() -> None:
    """Closing a connection inside a transaction would break a test that calls `drain`."""
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()


def _is_wsgi(request: HttpRequest) -> bool:
    return "wsgi.input" in request.META


def _environ(request: HttpRequest) -> WSGIEnvironment:
    environ: WSGIEnvironment = request.META | {
        # These two obey ALLOWED_HOSTS and Django's settings for a proxy.
        "HTTP_HOST": request.get_host(),
        "wsgi.url_scheme": request.scheme,
        # Django has decoded the paths, and WSGI wants their bytes as Latin-1.
        "SCRIPT_NAME": request.META.get("SCRIPT_NAME", "").rstrip("/").encode().decode("latin-1"),
        "PATH_INFO": request.path_info.encode().decode("latin-1"),
    }
    if not _is_wsgi(request):
        # Under ASGI, Django has taken in the whole body already.
        return environ | {"wsgi.input": request, "wsgi.input_terminated": True}
    if environ.get("CONTENT_LENGTH"):
        # The request still has a body that a middleware has read. A chunked one it takes for empty.
        environ["wsgi.input"] = request
    return environ


def _for_django(reply: Response, can_stream: bool) -> HttpResponseBase:
    streams = can_stream and "Content-Length" not in reply.headers
    kind = StreamingHttpResponse if streams else HttpResponse
    response = kind(reply.response, status=reply.status_code)
    del response["Content-Type"]
    for name, value in reply.headers:
        # Django holds one value for each header, and keeps cookies apart for that reason.
        if name.lower() == "set-cookie":
            response.cookies.load(value)
        else:
            response[name] = f"{response[name]}, {value}" if name in response else value
    return response
