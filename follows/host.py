"""Follows inside a Flask app that has users of its own. See docs/your-app.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from flask import Flask, current_app, has_app_context, has_request_context, request
from markupsafe import Markup
from werkzeug.local import LocalProxy

from follows.common.logs import log
from follows.errors import Invalid, Problem, SetupError, Unavailable
from follows.hosting.mount import Identify, Mount, Options
from follows.hosting.records import Person, Thing
from follows.i18n import translatable
from follows.settings import Settings

if TYPE_CHECKING:
    from follows.db.records import Side
    from follows.hosting import people
else:
    # It brings in most of the package, which a host should not wait for until it uses Follows.
    people = LocalProxy(lambda: import_module("follows.hosting.people"))

__all__ = ["Follows", "Person", "Thing"]

_SCRIPT = Markup('<script src="{}/embed.js" defer></script>')
_BUTTON = Markup(
    '<follow-button user="{id}"{more}><a href="{root}/users/{id}">{label}</a></follow-button>'
)
# In the WSGI environ of a host's page: whose script it has, and which sites it has given up on.
_SCRIPT_FROM = "follows.script_from"
_GIVEN_UP = "follows.given_up"
_WAIT_FOR_OPENING_SECONDS = 5


class Follows:
    """Serves the site under `prefix`, signed in as whoever `identify` returns.

    `identify` runs in the host's own request context, as does `language`, which gives a code such
    as "es". `sign_in_url` may hold `{next}`. What `settings` was not given is read at first use
    from the FOLLOWS_ variables, in the app's config and then in the environment.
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
    ) -> None:
        self._options = Options(prefix, identify, sign_in_url, settings, language)
        self._mounts: dict[Flask, Mount] = {}
        if app is not None:
            self.init_app(app)

    def init_app(self, app: Flask, **options: Any) -> None:
        """Takes the same options, which then hold for this app. It opens no database yet."""
        others: list[Mount] = app.extensions.setdefault("follows", [])
        self._mounts[app] = mount = Mount(app, replace(self._options, **options), others)
        if not others:
            for kind in (Person, Thing):
                app.jinja_env.globals.setdefault(kind.__name__, kind)
            app.add_template_global(self.follow_button, "follow_button")
            app.add_template_global(self.profile_url, "follow_profile_url")
        others.append(mount)

    def put(self, who: Person | Thing) -> int:
        """Creates or updates them, and returns their id here. No change writes nothing."""
        with self._mount().inside():
            return people.put(who).id

    def delete(self, external_id: str | int) -> bool:
        """Removes a person or a thing, with their follows. Returns whether they were there."""
        with self._mount().inside():
            return people.delete(external_id)

    def follow(self, follower: Person | str | int, followee: Person | Thing | str | int) -> str:
        """Blocks and privacy bind it, but no limit. Returns an outcome, such as "followed"."""
        with self._mount().inside():
            return people.follow(follower, followee)

    def following(self, external_id: str | int, *, kind: str | None = None) -> list[str]:
        """The external ids to build this user's feed from: whom they follow, and do not mute."""
        return list(_walk(self._mount(), external_id, "following", kind=kind, muted=False))

    def followers(self, external_id: str | int, *, notify: bool = False) -> Iterator[str]:
        """External ids, read a page at a time. With `notify`, of those who want to hear at once."""
        return _walk(self._mount(), external_id, "followers", notify=notify)

    def follow_button(self, who: Person | Thing | str | int, *, count: bool = True) -> Markup:
        """For a template. It is empty for someone unknown or suspended, and after any failure."""
        try:
            mount = self._mount()
            user_id = _id_to_draw(mount, who)
            return Markup() if user_id is None else _button(mount, user_id, count)
        except Exception as error:
            _log_failure("follow_button", error)
            return Markup()

    def profile_url(self, who: Person | Thing | str | int) -> str:
        """The path of their page here. For someone who has none, of the site's home page."""
        root = self._options.prefix.rstrip("/")
        try:
            mount = self._mount()
            root = mount.root
            if (user_id := _id_to_draw(mount, who)) is not None:
                return f"{root}/users/{user_id}"
        except Exception as error:
            _log_failure("follow_profile_url", error)
        return f"{root}/"

    def close(self) -> None:
        """Ends the background threads and the connections, and removes a temporary site."""
        for mount in self._mounts.values():
            mount.site.close()

    def _mount(self) -> Mount:
        for app, mount in self._mounts.items():
            if app == current_app if has_app_context() else len(self._mounts) == 1:
                return mount
        raise RuntimeError("Use Follows inside the app context of an app that init_app was given.")


def _walk(mount: Mount, external_id: str | int, side: "Side", **only: Any) -> Iterator[str]:
    from follows.graph.audiences import Audience

    cursor = None
    while True:
        with mount.inside():
            found, cursor = people.id_page(external_id, side, Audience(**only), cursor)
        yield from found
        if cursor is None:
            return


def _page_state() -> dict[str, Any]:
    """A template may also be rendered outside a request, as for a mail."""
    return request.environ if has_request_context() else {}


def _id_to_draw(mount: Mount, who: Person | Thing | str | int) -> int | None:
    """A page that has met an outage asks no more, so that it waits only once."""
    given_up = _page_state().setdefault(_GIVEN_UP, set())
    if mount in given_up:
        return None
    try:
        mount.site.open(_WAIT_FOR_OPENING_SECONDS)
    except Exception:
        given_up.add(mount)
        raise
    try:
        with mount.inside():
            user = people.find_or_put(who)
    except (Unavailable, SetupError):
        given_up.add(mount)
        raise
    return user.id if user and user.active else None


def _button(mount: Mount, user_id: int, count: bool) -> Markup:
    label = mount.site.language(mount.hosts_language()).html(translatable("Follow"))
    more, script, page = Markup(" count" if count else ""), Markup(), _page_state()
    if _SCRIPT_FROM not in page:
        page[_SCRIPT_FROM] = mount
        script = _SCRIPT.format(mount.root)
    elif page[_SCRIPT_FROM] is not mount:
        # A page has one script, so the buttons of a second site name their own.
        more += Markup(' site="{}/"').format(mount.root)
    return script + _BUTTON.format(id=user_id, more=more, root=mount.root, label=label)


def _log_failure(function: str, error: Exception) -> None:
    if isinstance(error, Invalid):
        _log_once(function, error.message)
    else:
        log.error("%s failed: %s", function, error, exc_info=not isinstance(error, Problem))


@lru_cache(1000)
def _log_once(function: str, message: str) -> None:
    """A bad id is refused on every page that shows it, and one line for it is enough."""
    log.error("%s failed: %s", function, message)
