"""Joins one site to one Flask app.

The site is a Flask app of its own, so the two share no session, hook, extension or template.
"""

import io
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, has_request_context, request, request_finished
from werkzeug.exceptions import HTTPException

from follows.cli import mounted
from follows.common.logs import first_line, log
from follows.errors import Problem, SetupError
from follows.hosting import configuration
from follows.hosting.installation import Installation, Options
from follows.hosting.middleware import PrefixMiddleware
from follows.hosting.records import Person
from follows.hosting.site import HostedSite
from follows.web import paths

START_EVERY_SECONDS = 10


class Mount(Installation):
    def __init__(self, host: Flask, options: Options, others: list["Mount"]) -> None:
        super().__init__(options)
        prefix = self.prefix
        if any(paths.below(prefix, o.prefix) or paths.below(o.prefix, prefix) for o in others):
            raise SetupError(
                f"The prefix {prefix} overlaps one that Follows already has in this app."
            )
        if options.identify is None:
            raise SetupError("Follows needs identify=, a function that says who is signed in.")
        found = configuration.variables(host.config)
        configuration.required_sign_in_url(found, options.settings, options.sign_in_url)
        self._host, self._identify = host, options.identify
        self._is_first = not others
        self._name = "follows" + (self.prefix.replace("/", "-") if others else "")
        # What an app was given before TESTING was turned on belongs to its real site.
        self._real_variables = {} if host.testing else found
        self._opened_for = self._place()
        # It is kept here, since a signal holds its receivers only weakly.
        self._middleware = PrefixMiddleware(host, self.prefix, self._serve)
        host.cli.add_command(mounted.commands(lambda: self.site.settings()), self._name)
        self._next_start = 0.0
        request_finished.connect(self._keep_handlers_running, host)

    @property
    def root(self) -> str:
        return (request.script_root if has_request_context() else "") + self.prefix

    def hosts_language(self) -> str | None:
        """The host's function may read its request."""
        return super().hosts_language() if has_request_context() else None

    def _real_site(self) -> HostedSite:
        """A test that turns TESTING on, or names another folder, leaves a site that was open."""
        if (place := self._place()) != self._opened_for:
            self._site.close()
            self._opened_for = place
        return self._site

    def _hosts_context(self) -> AbstractContextManager[object]:
        return self._host.app_context()

    def _keep_handlers_running(self, _host: Flask, **_: object) -> None:
        """Events may all come from other processes, while no page of this one uses Follows."""
        if not self._options.subscriptions or self._host.testing or self._options.empty_sites:
            return
        if not self._site.is_running and time.monotonic() > self._next_start:
            self._next_start = time.monotonic() + START_EVERY_SECONDS
            threading.Thread(target=self._start, daemon=True).start()

    def _start(self) -> None:
        try:
            self._site.open().extensions["follows.worker"].start()
        except Problem as error:
            log.warning("The event handlers cannot run yet: %s", first_line(error))

    def _is_serving(self) -> bool:
        return has_request_context()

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
        ask = partial(self._ask_the_host, environ)
        return self._serve_below_the_prefix(environ, start_response, ask)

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
