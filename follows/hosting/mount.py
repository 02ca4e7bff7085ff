"""One site inside one host app.

The site is a Flask app of its own, so the two share no session, hook, extension or template.
"""

import io
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, has_request_context, request
from werkzeug.exceptions import HTTPException, SecurityError

from follows.cli import mounted
from follows.db.records import Side
from follows.errors import SetupError
from follows.factory import create_app
from follows.graph.audiences import Audience
from follows.hosting import people
from follows.hosting.people import Person
from follows.i18n.catalogues import Languages
from follows.i18n.language import Language
from follows.operations import closing
from follows.settings import VARIABLES, Settings
from follows.web import paths
from follows.web.auth.host import IDENTIFY, Visit

Identify = Callable[[], Person | None]


@dataclass(frozen=True)
class Options:
    prefix: str
    identify: Identify | None
    sign_in_url: str
    settings: Settings | None
    language: Callable[[], object] | None


class Mount:
    def __init__(self, host: Flask, options: Options, others: list["Mount"]) -> None:
        self.prefix: str = _checked_prefix(options.prefix, [other.prefix for other in others])
        if options.identify is None:
            raise SetupError("Follows needs identify=, a function that says who is signed in.")
        self._host, self._identify = host, options.identify
        self._language = options.language or (lambda: None)
        name = "follows" + (self.prefix.replace("/", "-") if others else "")
        self.settings = _settings(host, options, Path(host.instance_path, name))
        self._site: Flask | None = None
        self._opening = threading.Lock()
        host.cli.add_command(mounted.commands(self.settings), name)
        # Here rather than around wsgi_app, so that the site is inside the host's middleware, such
        # as ProxyFix, in whichever order the two were set up.
        host.full_dispatch_request = partial(self._dispatch, host.full_dispatch_request)  # type: ignore[method-assign]

    @property
    def site(self) -> Flask:
        """Opened when first used, so that importing the host touches no database."""
        with self._opening:
            self._site = self._site or create_app(self.settings)
            return self._site

    @contextmanager
    def inside(self) -> Iterator[None]:
        if has_request_context():
            # A process that serves only the host's pages must still send webhooks and run jobs.
            self.site.extensions["follows.worker"].start()
        with self.site.app_context():
            yield

    def url_for(self, endpoint: str, **values: Any) -> str:
        root = (request.script_root if has_request_context() else "") + self.prefix
        return self.site.url_map.bind("", root).build(endpoint, values)

    def walk(self, external_id: str, side: Side, only: Audience) -> Iterator[str]:
        cursor = None
        while True:
            with self.inside():
                found, cursor = people.id_page(external_id, side, only, cursor)
            yield from found
            if cursor is None:
                return

    def language(self) -> Language:
        """For what is drawn on the host's own page."""
        languages: Languages = self.site.extensions["follows.languages"]
        return languages.best([self._hosts_language() or ""]) or languages.default

    def close(self) -> None:
        with self._opening:
            if self._site:
                closing.close(self._site)
            self._site = None

    def _dispatch(self, to_the_host: Callable[[], Any]) -> Any:
        untrusted_host = isinstance(request.routing_exception, SecurityError)
        is_ours = paths.below(self.prefix, request.path) and not untrusted_host
        return self._serve if is_ours else to_the_host()

    def _serve(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        """A generator, so that it begins only when the host's request context has ended."""
        ours = environ | {
            "SCRIPT_NAME": environ.get("SCRIPT_NAME", "") + self.prefix,
            "PATH_INFO": paths.below(self.prefix, "/" + environ["PATH_INFO"].lstrip("/")),
            IDENTIFY: cache(partial(self._visit, environ)),
        }
        body = self.site(ours, start_response)
        try:
            # Not `yield from`, which would close it a second time.
            for piece in body:  # noqa: UP028
                yield piece
        finally:
            getattr(body, "close", lambda: None)()

    def _visit(self, environ: WSGIEnvironment) -> Visit:
        """To the host's hooks it is a GET with no body, so that its CSRF check lets it by."""
        as_a_read = {"REQUEST_METHOD": "GET", "CONTENT_LENGTH": "0", "wsgi.input": io.BytesIO()}
        person = language = None
        with self._host.request_context(environ | as_a_read), suppress(HTTPException):
            # A hook that answers by itself has turned this browser away.
            if self._host.preprocess_request() is None:
                language, person = self._hosts_language(), self._identify()
        if person is None:
            return Visit(None, language)
        if not isinstance(person, Person):
            raise TypeError(f"identify must return a Person or None, not {type(person).__name__}.")
        return Visit(people.put(replace(person, role=person.role or "user")), language)

    def _hosts_language(self) -> str | None:
        """In the host's request context. Flask-Babel's `get_locale` gives an object."""
        return str(language) if (language := self._language()) else None


def _checked_prefix(given: str, taken: list[str]) -> str:
    prefix = given.rstrip("/")
    if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+", prefix):
        raise SetupError(f"The prefix must be a plain path such as /social, not {given!r}.")
    if any(paths.below(prefix, other) or paths.below(other, prefix) for other in taken):
        raise SetupError(f"The prefix {prefix} overlaps one that Follows already has in this app.")
    return prefix


def _settings(host: Flask, options: Options, default_folder: Path) -> Settings:
    """DATABASE_URL and REDIS_URL are the host's, and are not read."""
    given = {**os.environ, **host.config}
    ours = {
        name: str(given[name])
        for name in VARIABLES
        if name.startswith("FOLLOWS_") and given.get(name) is not None
    }
    settings = options.settings or Settings.from_environment(ours)
    if not (sign_in_url := options.sign_in_url or settings.sign_in_url):
        raise SetupError('Follows needs sign_in_url=, such as "/login?next={next}".')
    return replace(
        settings,
        data_dir=default_folder if settings.data_dir == Settings().data_dir else settings.data_dir,
        redis_url=settings.redis_url or "",
        home_url=settings.home_url or "/",
        sign_in_url=sign_in_url,
        mounted=True,
    )
