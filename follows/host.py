"""Follows inside a Flask app that has users of its own. See docs/your-app.md."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Flask, current_app, has_app_context, request
from markupsafe import Markup

from follows.db.records import Profile
from follows.errors import Unavailable
from follows.graph.audiences import Audience
from follows.hosting import people
from follows.hosting.mount import Identify, Mount, Options
from follows.hosting.people import Person, Thing
from follows.i18n import translatable
from follows.settings import Settings

__all__ = ["Follows", "Person", "Thing"]

_SCRIPT = Markup('<script src="{}" defer></script>')
_BUTTON = Markup('<follow-button user="{id}"{more}><a href="{href}">{label}</a></follow-button>')
_SCRIPT_FROM = "follows.script_from"


class Follows:
    """Serves the site under `prefix`, signed in as whoever `identify` returns.

    `identify` runs in the host's own request context, as does `language`, which gives a code such
    as "es". `sign_in_url` may hold `{next}`. Without `settings`, the FOLLOWS_ variables are read
    from the app's config, and then the environment.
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
            return people.delete(str(external_id))

    def follow(self, follower: Person | str | int, followee: Person | Thing | str | int) -> str:
        """Blocks and privacy bind it, but no limit. Returns an outcome, such as "followed"."""
        with self._mount().inside():
            return people.follow(follower, followee)

    def following(self, external_id: str | int, *, kind: str | None = None) -> list[str]:
        """The external ids to build this user's feed from: whom they follow, and do not mute."""
        only = Audience(kind=kind, muted=False)
        return list(self._mount().walk(str(external_id), "following", only))

    def followers(self, external_id: str | int, *, notify: bool = False) -> Iterator[str]:
        """External ids, read a page at a time. With `notify`, of those who want to hear at once."""
        return self._mount().walk(str(external_id), "followers", Audience(notify=notify))

    def follow_button(self, who: Person | Thing | str | int, *, count: bool = True) -> Markup:
        """For a template. It is empty for someone unknown or suspended, and in an outage."""
        mount = self._mount()
        if (user := self._active(who)) is None:
            return Markup()
        more, script = Markup(" count" if count else ""), Markup()
        if _SCRIPT_FROM not in request.environ:
            request.environ[_SCRIPT_FROM] = mount
            script = _SCRIPT.format(mount.url_for("embed.script"))
        elif request.environ[_SCRIPT_FROM] is not mount:
            # A page has one script, so the buttons of a second site name their own.
            more += Markup(' site="{}"').format(mount.url_for("home.index"))
        href = mount.url_for("users.show", user_id=user.id)
        label = mount.language().html(translatable("Follow"))
        return script + _BUTTON.format(id=user.id, more=more, href=href, label=label)

    def profile_url(self, who: Person | Thing | str | int) -> str:
        """The path of their page here. For someone who has none, of the site's home page."""
        if (user := self._active(who)) is None:
            return self._mount().url_for("home.index")
        return self._mount().url_for("users.show", user_id=user.id)

    def close(self) -> None:
        """Ends the background threads and the connections, as tests may want to."""
        for mount in self._mounts.values():
            mount.close()

    def _active(self, who: Person | Thing | str | int) -> Profile | None:
        user = None
        with suppress(Unavailable), self._mount().inside():
            user = people.find_or_put(who)
        return user if user and user.active else None

    def _mount(self) -> Mount:
        for app, mount in self._mounts.items():
            if app == current_app if has_app_context() else len(self._mounts) == 1:
                return mount
        raise RuntimeError("Use Follows inside the app context of an app that init_app was given.")
