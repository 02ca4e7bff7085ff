"""A site that lives in another program's process. It knows nothing of that program's framework.

Nothing is read, imported or opened until the site is first used, so the imports that need the
database or the web layer stand inside the functions.
"""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from follows.common.forks import per_process
from follows.errors import Unavailable
from follows.hosting import host_page
from follows.hosting.records import Person
from follows.settings import Settings

if TYPE_CHECKING:
    from follows.i18n.language import Language
    from follows.web.auth.host import Visit
    from follows.webhooks.handlers import Handler

# Who the host says is signed in, and in which language it speaks to them.
AskTheHost = Callable[[], tuple[Person | None, str | None]]


class HostedSite:
    def __init__(
        self, read_settings: Callable[[], dict[str, Any]], handlers: Callable[[], list["Handler"]]
    ) -> None:
        """`read_settings` gives fields of `Settings`. Without `data_dir`, the site is temporary."""
        self._read_settings, self._handlers = read_settings, handlers
        self._is_temporary = self._has_routes = False
        self._settings: Settings | None = None
        self._app: Flask | None = None
        self._remove_folder: Callable[[], object] = lambda: None

    @per_process
    def _lock(self) -> "threading.RLock":
        return threading.RLock()

    @property
    def is_running(self) -> bool:
        """Whether its background threads have been started in this process."""
        return bool((app := self._app) and app.extensions["follows.worker"].started)

    def settings(self) -> Settings:
        with self._alone():
            if self._settings is None:
                chosen = self._read_settings()
                self._is_temporary = "data_dir" not in chosen
                if self._is_temporary:
                    chosen["data_dir"] = folder = Path(tempfile.mkdtemp(prefix="follows-"))
                    self._remove_folder = weakref.finalize(self, shutil.rmtree, folder, True)
                if self._is_temporary and not chosen.get("database_url"):
                    # It is the real database's, and this site is on SQLite.
                    chosen.pop("database_schema", None)
                self._settings = Settings(**chosen)
            return self._settings

    def open(self, wait_seconds: float = -1) -> Flask:
        """`wait_seconds` limits the wait for another thread that is opening the site."""
        if app := self._app:
            return app
        with self._alone(wait_seconds):
            self._app = self._app or self._create_app()
            return self._app

    def _create_app(self) -> Flask:
        """The handlers are stored before any thread can write, so that they miss no event."""
        from follows.factory import create_app_without_routes
        from follows.hosting import temporary

        settings = self.settings()
        if self._is_temporary:
            temporary.lay_database(settings)
        app, self._has_routes = create_app_without_routes(settings), False
        dispatcher = app.extensions["follows.dispatcher"]
        dispatcher.polls_handlers = not self._is_temporary
        with app.app_context():
            for handler in self._handlers():
                dispatcher.add(handler)
        return app

    def add_if_open(self, handler: Callable[[], "Handler"]) -> None:
        with self._alone():
            if self._app:
                with self._app.app_context():
                    self._app.extensions["follows.dispatcher"].add(handler())

    def drain(self) -> None:
        with self.inside(serving=False):
            self.open().extensions["follows.dispatcher"].drain()

    @contextmanager
    def inside(self, *, serving: bool) -> Iterator[None]:
        """A process that is `serving` only the host's pages must still run jobs and webhooks."""
        app = self.open()
        if serving:
            app.extensions["follows.worker"].start()
        with app.app_context():
            yield

    def serve(
        self, environ: WSGIEnvironment, start_response: StartResponse, ask: AskTheHost
    ) -> Iterable[bytes]:
        """`SCRIPT_NAME` must end in the prefix. The host is asked once, and only if need be."""
        app = self._open_with_routes()
        host_page.forget()
        from follows.web.auth.host import IDENTIFY

        return app(environ | {IDENTIFY: cache(lambda: _visit(*ask()))}, start_response)

    def _open_with_routes(self) -> Flask:
        app = self.open()
        if not self._has_routes:
            from follows.web.setup import add_routes

            with self._alone():
                if not self._has_routes:
                    add_routes(app)
                    self._has_routes = True
        return app

    def language(self, wanted: str | None) -> "Language":
        languages = self.open().extensions["follows.languages"]
        best: Language = languages.best([wanted or ""]) or languages.default
        return best

    def close(self) -> None:
        """The next use reads the settings and opens the site again."""
        with self._alone():
            if self._app:
                from follows.operations import closing

                closing.close(self._app)
            self._remove_folder()
            self._app = self._settings = None

    @contextmanager
    def _alone(self, wait_seconds: float = -1) -> Iterator[None]:
        if not self._lock.acquire(timeout=wait_seconds):
            raise Unavailable("busy", "The site is still being opened.")
        try:
            yield
        finally:
            self._lock.release()


def _visit(person: Person | None, language: str | None) -> "Visit":
    from follows.hosting import people
    from follows.web.auth.host import Visit

    if person is None:
        return Visit(None, language)
    if not isinstance(person, Person):
        raise TypeError(
            f"Whoever is signed in must be a Person or None, not {type(person).__name__}."
        )
    return Visit(people.put(replace(person, role=person.role or "user")), language)
