"""Which language a request is answered in."""

from functools import lru_cache

from flask import Flask, current_app, g
from werkzeug.http import parse_accept_header

from follows import i18n
from follows.common import clock
from follows.db.records import Profile
from follows.errors import Invalid, SetupError
from follows.i18n import _
from follows.i18n.catalogues import Languages, UnusableLanguage
from follows.i18n.language import Language
from follows.settings import Settings
from follows.web.auth import cookies, host
from follows.web.request import request

_ALWAYS_ENGLISH = ("admin.", "docs.")
_MOST_TAGS = 20
_REMEMBERED_SECONDS = 365 * clock.DAY
# This ends a cookie that only repeats a user's setting. It serves them once they have signed out,
# and does not bind the next user who signs in.
_OF_A_USER = ".user"


def install(app: Flask, settings: Settings) -> None:
    try:
        app.extensions["follows.languages"] = Languages(settings.language, settings.locale_dir)
    except UnusableLanguage as error:
        raise SetupError(str(error)) from None


def of_the_site() -> Languages:
    languages: Languages = current_app.extensions["follows.languages"]
    return languages


def choose(reader: Profile | None = None) -> None:
    """The gate calls this before it knows the caller, for its own refusals, and again after."""
    if request.answer != "json" and not (request.endpoint or "").startswith(_ALWAYS_ENGLISH):
        i18n.speak(of(reader))
    if reader and request.answer == "page" and (reader.language or _cookie().endswith(_OF_A_USER)):
        remember(reader.language + _OF_A_USER if reader.language else "")


def remember(choice: str) -> None:
    """Keeps a language's code in this browser. The empty string ends the choice."""
    if choice != _cookie():
        g.language_cookie = choice
        cookies.write("language", choice, _REMEMBERED_SECONDS if choice else 0)


def chosen_by(reader: Profile | None) -> str:
    """The code that the reader chose in Settings, or else as a visitor. It is empty if none."""
    here = _cookie() if reader else _cookie().removesuffix(_OF_A_USER)
    codes = (reader and reader.language, here)
    return next((code for code in codes if code and code in of_the_site().names()), "")


def of(reader: Profile | None) -> Language:
    """The reader's own choice comes first, then the host's, and then the browser's."""
    languages = of_the_site()
    browsers = _accepted(request.environ.get("HTTP_ACCEPT_LANGUAGE", "")[:500])
    wanted = (chosen_by(reader), host.visit().language, *browsers)
    return languages.best(filter(None, wanted)) or languages.default


def checked(choice: str) -> str:
    """Gives the code to store. No choice is stored as "", and a form sends it as `auto`."""
    found = of_the_site().best([choice])
    if choice not in ("", "auto") and not found:
        message = _("Choose one of these: {codes}.", codes=", ".join(of_the_site().names()))
        raise Invalid("language", "invalid", message)
    return found.code if found else ""


def _cookie() -> str:
    return str(g.get("language_cookie", cookies.read("language")))


@lru_cache(256)
def _accepted(header: str) -> list[str]:
    """Werkzeug's own `best_match` would answer `es-MX, en;q=0.8` in English, and not in Spanish."""
    return [tag for tag, quality in parse_accept_header(header) if quality][:_MOST_TAGS]
