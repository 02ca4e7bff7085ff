"""One site as one host has set it up, whatever the host's framework. `Mount` adds Flask's part."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.exceptions import NotFound

from follows import i18n
from follows.errors import SetupError, Unavailable
from follows.hosting import configuration
from follows.hosting.events import Subscription
from follows.hosting.ids import HostIds
from follows.hosting.records import Person
from follows.hosting.site import AskTheHost, HostedSite
from follows.settings import Settings
from follows.web import paths

if TYPE_CHECKING:
    from follows.webhooks.handlers import Handler

Identify = Callable[[], Person | None]

# What a host that is not Flask puts in the WSGI environ.
PERSON = "follows.person"
LANGUAGE = "follows.language"


@dataclass(frozen=True)
class Options:
    prefix: str
    identify: Identify | None
    sign_in_url: str
    settings: Settings | None
    language: Callable[[], object] | None
    ids: HostIds[Any]
    # Each `testing.empty` block that is open adds one entry, for the sites that it has made.
    empty_sites: list[dict["Installation", HostedSite]] = field(default_factory=list)
    subscriptions: dict[str, Subscription] = field(default_factory=dict)


class Installation:
    def __init__(self, options: Options) -> None:
        self.prefix = configuration.checked_prefix(options.prefix)
        self._options = options
        self._site = HostedSite(self._read_settings, self._handlers)

    @property
    def site(self) -> HostedSite:
        if not self._options.empty_sites:
            return self._real_site()
        sites = self._options.empty_sites[-1]
        return sites.get(self) or sites.setdefault(
            self, HostedSite(self._settings_of_an_empty_site, self._handlers)
        )

    @property
    def root(self) -> str:
        """The path that the site's own paths begin with."""
        return self.prefix

    @contextmanager
    def call(self) -> Iterator[None]:
        """Goes around each call of the host's. A refusal is then in the host's language."""
        site, wanted = self.site, self.hosts_language()
        try:
            site.open()
        except SetupError as error:
            if not isinstance(error.__cause__, Unavailable):
                raise
            raise Unavailable(error.__cause__.code, error.__cause__.message) from error
        with site.inside(serving=self._is_serving()):
            i18n.speak(site.language(wanted))
            try:
                yield
            except Unavailable as error:
                raise Unavailable(error.code, i18n._(error.message)) from error

    def hear(self, subscription: Subscription) -> None:
        """A site that is not open yet will find it among the options."""
        empty = [sites[self] for sites in self._options.empty_sites if self in sites]
        for site in (self._real_site(), *empty):
            site.add_if_open(lambda: subscription.as_handler(self._hosts_context))

    def hosts_language(self) -> str | None:
        """Flask-Babel's `get_locale` gives an object, and not a code."""
        language = self._options.language and self._options.language()
        return str(language) if language else None

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """A dispatcher may have moved the prefix to `SCRIPT_NAME` already."""

        def ask() -> tuple[Person | None, str | None]:
            return environ.get(PERSON), environ.get(LANGUAGE) or self.hosts_language()

        if environ.get("SCRIPT_NAME", "").endswith(self.prefix):
            whole = environ | {"PATH_INFO": environ.get("PATH_INFO") or "/"}
            return self._serve_as_asked(whole, start_response, ask)
        return self._serve_below_the_prefix(environ, start_response, ask)

    def _serve_below_the_prefix(
        self, environ: WSGIEnvironment, start_response: StartResponse, ask: AskTheHost
    ) -> Iterable[bytes]:
        path = paths.below(self.prefix, "/" + environ.get("PATH_INFO", "").lstrip("/"))
        if path is None:
            return NotFound(f"Follows is served under {self.prefix}.")(environ, start_response)
        moved = {"SCRIPT_NAME": environ.get("SCRIPT_NAME", "") + self.prefix, "PATH_INFO": path}
        return self._serve_as_asked(environ | moved, start_response, ask)

    def _serve_as_asked(
        self, environ: WSGIEnvironment, start_response: StartResponse, ask: AskTheHost
    ) -> Iterable[bytes]:
        def checked() -> tuple[Person | None, str | None]:
            person, language = ask()
            if isinstance(person, Person):
                self._options.ids.require_fit(person)
            return person, language

        return self.site.serve(environ, start_response, checked)

    def _handlers(self) -> list["Handler"]:
        subscriptions = list(self._options.subscriptions.values())
        return [one.as_handler(self._hosts_context) for one in subscriptions]

    def _hosts_context(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _real_site(self) -> HostedSite:
        return self._site

    def _is_serving(self) -> bool:
        """Nothing tells a server from a script here, and a server must run jobs and webhooks."""
        return True

    def _read_settings(self) -> dict[str, Any]:
        options = self._options
        found = configuration.variables({})
        chosen = configuration.chosen(found, options.settings, options.sign_in_url)
        return {"data_dir": Path("instance", "follows").resolve()} | chosen

    def _settings_of_an_empty_site(self) -> dict[str, Any]:
        return configuration.without_places(self._read_settings())
