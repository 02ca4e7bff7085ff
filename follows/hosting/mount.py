"""Joins one site to one Flask app.

The site is a Flask app of its own, so the two share no session, hook, extension or template.
"""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, has_request_context, request
from werkzeug.exceptions import HTTPException

from follows.cli import mounted
from follows.errors import SetupError
from follows.hosting import configuration
from follows.hosting.middleware import PrefixMiddleware
from follows.hosting.records import Person
from follows.hosting.site import Site
from follows.settings import Settings
from follows.web import paths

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
        found = configuration.variables(host.config)
        configuration.required_sign_in_url(found, options.settings, options.sign_in_url)
        self._host, self._options, self._identify = host, options, options.identify
        self._is_first = not others
        self._name = "follows" + (self.prefix.replace("/", "-") if others else "")
        # What an app was given before TESTING was turned on belongs to its real site.
        self._real_variables = {} if host.testing else found
        self._site = Site(self._read_settings)
        self._opened_for = self._place()
        self._middleware = PrefixMiddleware(host, self.prefix, self._serve)
        host.cli.add_command(mounted.commands(lambda: self.site.settings()), self._name)

    @property
    def site(self) -> Site:
        """A test that turns TESTING on, or names another folder, leaves a site that was open."""
        if (place := self._place()) != self._opened_for:
            self._site.close()
            self._opened_for = place
        return self._site

    @property
    def root(self) -> str:
        """The path that the site's own paths begin with."""
        return (request.script_root if has_request_context() else "") + self.prefix

    def inside(self) -> AbstractContextManager[None]:
        return self.site.inside(serving=has_request_context())

    def hosts_language(self) -> str | None:
        """Call it in the host's request context. Flask-Babel's `get_locale` gives an object."""
        language = self._options.language and self._options.language()
        return str(language) if language else None

    def _place(self) -> list[object]:
        return [self._host.testing, *map(self._host.config.get, configuration.PLACES)]

    def _read_settings(self) -> dict[str, Any]:
        host, options = self._host, self._options
        found = configuration.variables(host.config)
        if host.testing:
            found = configuration.for_tests(found, self._real_variables)
        if not self._is_first:
            found = configuration.for_a_second_site(found, self._name)
        folder = {} if host.testing else {"data_dir": Path(host.instance_path, self._name)}
        return folder | configuration.chosen(found, options.settings, options.sign_in_url)

    def _serve(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        ours = environ | {
            "SCRIPT_NAME": environ.get("SCRIPT_NAME", "") + self.prefix,
            "PATH_INFO": paths.below(self.prefix, "/" + environ["PATH_INFO"].lstrip("/")),
        }
        return self.site.serve(ours, start_response, lambda: self._ask_the_host(environ))

    def _ask_the_host(self, environ: WSGIEnvironment) -> tuple[Person | None, str | None]:
        """The host's hooks see a GET with no body, so that its CSRF check lets the request by."""
        as_a_read = {"REQUEST_METHOD": "GET", "CONTENT_LENGTH": "0", "wsgi.input": io.BytesIO()}
        context = self._host.request_context(environ | as_a_read)
        run_hooks: Callable[..., object] = self._host.preprocess_request
        if signature(run_hooks).parameters:
            # From version 3.2, Flask passes the context to this method.
            run_hooks = partial(run_hooks, context)
        with context, suppress(HTTPException):
            # A hook that answers by itself has turned this browser away.
            if run_hooks() is None:
                language = self.hosts_language()
                return self._identify(), language
        return None, None


def _checked_prefix(given: str, taken: list[str]) -> str:
    prefix = given.rstrip("/")
    if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+", prefix):
        raise SetupError(f"The prefix must be a plain path such as /social, not {given!r}.")
    if any(paths.below(prefix, other) or paths.below(other, prefix) for other in taken):
        raise SetupError(f"The prefix {prefix} overlaps one that Follows already has in this app.")
    return prefix
