"""Follows inside a Python app that has users of its own. See docs/your-app.md."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload
from wsgiref.types import StartResponse, WSGIEnvironment

import click
from flask import Flask, current_app, has_app_context
from markupsafe import Markup
from werkzeug.local import LocalProxy

from follows.cli import mounted
from follows.errors import Refused, Unavailable
from follows.hosting import drawing, events, host_page
from follows.hosting.events import Event, EventType
from follows.hosting.front import Front, listed
from follows.hosting.ids import HostIds, Id, text_of
from follows.hosting.installation import Identify, Installation, Options
from follows.hosting.mount import Mount
from follows.hosting.records import HostId, Person, Thing, Who
from follows.hosting.results import ById, Counts, Notice, Outcome, Page, Relationship, Suggestion
from follows.settings import Settings

if TYPE_CHECKING:
    from follows.hosting import feeds, service
    from follows.hosting.me import Me
else:
    # These bring in most of the package, which a host should not wait for until it uses Follows.
    feeds = LocalProxy(lambda: import_module("follows.hosting.feeds"))
    service = LocalProxy(lambda: import_module("follows.hosting.service"))

    def __getattr__(name: str) -> object:
        if name != "Me":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module("follows.hosting.me").Me


__all__ = [
    "Counts", "Event", "Follows", "Me", "Notice", "Page", "Person", "Refused", "Relationship",
    "Suggestion", "Thing", "Unavailable",
]  # fmt: skip

Handler = TypeVar("Handler", bound=Callable[[Event[Any]], object])


class Follows(Generic[Id]):
    """Serves the site under `prefix`, and answers in the host's own ids. It may do anything.

    With a Flask `app`, whoever `identify` returns is signed in. It runs in the host's own request
    context, as does `language`, which gives a code such as "es". Other hosts use `wsgi_app`.
    `sign_in_url` may hold `{next}`. People's ids come out as `id_type`. What `settings` was not
    given is read at first use from the FOLLOWS_ variables, in the app's config and then in the
    environment.

    A refusal raises `Refused`, and an outage raises `Unavailable`.
    """

    def __init__(
        self,
        app: Flask | None = None,
        *,
        prefix: str = "/social",
        identify: Identify | None = None,
        sign_in_url: str = "",
        settings: Settings | None = None,
        language: Callable[[], object] | None = None,
        id_type: Callable[[str], Id] = str,  # type: ignore[assignment]
    ) -> None:
        self._options = Options(prefix, identify, sign_in_url, settings, language, HostIds(id_type))
        self._mounts: dict[Flask, Mount] = {}
        self._without_flask = Installation(self._options)
        self._front: Front[Id] = Front(self._installation, self._options.ids)
        if app is not None:
            self.init_app(app)

    def init_app(self, app: Flask, **options: Any) -> None:
        """Takes the same options, which then hold for this app. It opens no database yet."""
        if "id_type" in options:
            raise TypeError("Give id_type to Follows(...), since it holds for all of its apps.")
        others: list[Mount] = app.extensions.setdefault("follows", [])
        self._mounts[app] = mount = Mount(app, replace(self._options, **options), others)
        if not others:
            for kind in (Person, Thing):
                app.jinja_env.globals.setdefault(kind.__name__, kind)
            app.add_template_global(self.follow_button, "follow_button")
            app.add_template_global(self.follow_script, "follow_script")
            app.add_template_global(self.profile_url, "follow_profile_url")
        others.append(mount)

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serves the pages, signed in as the `Person` in `environ["follows.person"]`."""
        return self._installation().wsgi_app(environ, start_response)

    @property
    def cli(self) -> click.Group:
        """The commands on this site, for a host that has no `flask follows`."""
        return mounted.commands(lambda: self._installation().site.settings())

    def user(self, who: Person | HostId | None) -> "Me[Id]":
        """One user, who sees and may do just what they would on the pages. None is a visitor."""
        from follows.hosting.me import Me

        return Me(self._front, who)

    def put(self, who: Person | Thing) -> int:
        """Creates or updates them, and returns their id here. No change writes nothing."""
        with self._front.call() as call:
            return call.find([who])[text_of(who)].id

    def put_many(self, people: Iterable[Person | Thing]) -> None:
        """Like `put`, in a few statements. If one is refused, the others are put all the same."""
        service.put_many(self._front, people)

    def sync(self, people: Iterable[Person | Thing], *, delete: bool = False) -> list[Id]:
        """Puts all of the host's people, and returns the ids of those that only Follows has.

        With `delete`, those are deleted too. Nobody made after the call began is among them.
        """
        return service.sync(self._front, people, delete)

    def delete(self, external_id: Who) -> bool:
        """Removes a person or a thing, with their follows. Returns whether they were there."""
        return service.delete(self._front, external_id)

    def follow(self, follower: Person | HostId, followee: Who) -> Outcome:
        """Blocks and privacy bind it, but no limit. Returns an outcome, such as "followed"."""
        return service.follow(self._front, follower, followee)

    def counts(self, ids: Iterable[Who]) -> ById[Id | str, Counts]:
        """How many followers each has, and how many they follow."""
        return service.counts(self._front, ids)

    def is_blocked(self, one: Who, other: Who) -> bool:
        """Whether either blocks the other."""
        return service.is_blocked(self._front, one, other)

    @overload
    def following(self, external_id: Who, *, kind: Literal["person"]) -> list[Id]: ...
    @overload
    def following(self, external_id: Who, *, kind: str | None = None) -> list[Id | str]: ...
    def following(self, external_id: Who, *, kind: str | None = None) -> list[Any]:
        """The ids to build this user's feed from: whom they follow, and do not mute."""
        return feeds.following(self._front, external_id, kind)

    def followers(self, external_id: Who, *, notify: bool = False) -> Iterator[Id]:
        """Ids, read a page at a time. With `notify`, of those who want to hear at once."""
        return service.followers(self._front.fixed(), external_id, notify)

    def alerts(self, author: Who, *, topics: Iterable[Who] = ()) -> Iterator[Id]:
        """Whom to tell of a new post, read a page at a time.

        They rang the bell of the author or of one of the topics, and want the author's posts.
        """
        return feeds.whom_to_tell(self._front.fixed(), author, listed(topics))

    def on_event(self, *types: EventType, name: str | None = None) -> Callable[[Handler], Handler]:
        """Decorates a function that gets each `Event` of these types, or of all if none is named.

        It runs after the commit, in order, at least once, in one of the processes that have it.
        Its position in the log is kept under its qualified name, or under `name`.
        """
        wanted = events.checked_types(types)

        def subscribe(function: Handler) -> Handler:
            known, ids = self._options.subscriptions, self._front.ids
            subscription = events.subscribe(known, function, wanted, name, ids)
            for installation in (self._without_flask, *self._mounts.values()):
                installation.hear(subscription)
            return function

        return subscribe

    def drain(self) -> None:
        """For tests: runs the handlers here until no event waits, and raises what one raises."""
        self._installation().site.drain()

    def follow_button(self, who: Who, *, count: bool = True) -> Markup:
        """For a template. It is empty for someone unknown or suspended, and after any failure."""
        return drawing.button(self._front, who, count)

    def follow_script(self) -> Markup:
        """For a layout whose buttons arrive later, in fragments that cannot run a script."""
        return drawing.script(self._front)

    def profile_url(self, who: Who) -> str:
        """The path of their page here. For someone who has none, of the site's home page."""
        return drawing.profile_url(self._front, who, self._options.prefix)

    def one_request(self) -> AbstractContextManager[None]:
        """Goes around a request of a host that is not Flask, whose page then reads people once."""
        return host_page.one_request()

    def close(self) -> None:
        """Ends the background threads and the connections, and removes a temporary site."""
        host_page.forget()
        for installation in (self._without_flask, *self._mounts.values()):
            installation.site.close()

    def _installation(self) -> Installation:
        if not self._mounts and self._options.identify is None:
            return self._without_flask
        for app, mount in list(self._mounts.items()):
            if app == current_app if has_app_context() else len(self._mounts) == 1:
                return mount
        raise RuntimeError("Use Follows inside the app context of an app that init_app was given.")
