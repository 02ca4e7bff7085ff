"""Buttons and links in a host's own pages. Nothing here raises, so that those pages always load."""

from functools import lru_cache
from typing import Any

from markupsafe import Markup

from follows.common.logs import log
from follows.errors import Invalid, Problem, SetupError, Unavailable
from follows.hosting import host_page
from follows.hosting.front import Front
from follows.hosting.ids import text_of
from follows.hosting.installation import Installation
from follows.hosting.records import Who
from follows.i18n import translatable

_SCRIPT = Markup('<script src="{}/embed.js" defer></script>')
_BUTTON = Markup(
    '<follow-button user="{id}"{more}><a href="{root}/users/{id}">{label}</a></follow-button>'
)
_WAIT_FOR_OPENING_SECONDS = 5


def button(front: Front[Any], who: Who, count: bool) -> Markup:
    try:
        user_id = _id_to_draw(front, who)
        return Markup() if user_id is None else _button(front.installation(), user_id, count)
    except Exception as error:
        _log_failure("follow_button", error)
        return Markup()


def script(front: Front[Any]) -> Markup:
    try:
        return _script_once(front.installation().root)
    except Exception as error:
        _log_failure("follow_script", error)
        return Markup()


def profile_url(front: Front[Any], who: Who, prefix: str) -> str:
    root = prefix.rstrip("/")
    try:
        root = front.installation().root
        if (user_id := _id_to_draw(front, who)) is not None:
            return f"{root}/users/{user_id}"
    except Exception as error:
        _log_failure("follow_profile_url", error)
    return f"{root}/"


def _id_to_draw(front: Front[Any], who: Who) -> int | None:
    """A page that has met an outage asks no more, so that it waits only once."""
    page, site = host_page.current(), front.installation().site
    if site in page.given_up:
        return None
    try:
        site.open(_WAIT_FOR_OPENING_SECONDS)
    except Exception:
        page.give_up_on(site)
        raise
    try:
        with front.call() as call:
            user = call.find([who], remembered=True).get(text_of(who))
    except (Unavailable, SetupError):
        page.give_up_on(site)
        raise
    return user.id if user and user.active else None


def _button(installation: Installation, user_id: int, count: bool) -> Markup:
    language, root = installation.site.language(installation.hosts_language()), installation.root
    more, tag = Markup(" count" if count else ""), _script_once(root)
    if host_page.current().script_from not in (None, root):
        # A page has one script, so the buttons of a second site name their own.
        more += Markup(' site="{}/"').format(root)
    label = language.html(translatable("Follow"))
    return tag + _BUTTON.format(id=user_id, more=more, root=root, label=label)


def _script_once(root: str) -> Markup:
    page = host_page.current()
    if page.script_from is not None:
        return Markup()
    # Where no request is known, each button brings the script, which runs only once.
    page.script_from = root if page.is_request else None
    return _SCRIPT.format(root)


def _log_failure(function: str, error: Exception) -> None:
    if isinstance(error, Invalid):
        _log_once(function, error.message)
    else:
        log.error("%s failed: %s", function, error, exc_info=not isinstance(error, Problem))


@lru_cache(1000)
def _log_once(function: str, message: str) -> None:
    """A bad id is refused on every page that shows it, and one line for it is enough."""
    log.error("%s failed: %s", function, message)
