"""Which language a request is answered in."""

from functools import lru_cache

from flask import current_app
from werkzeug.http import parse_accept_header

from follows import i18n
from follows.catalogues import Languages
from follows.db.records import Profile
from follows.errors import Invalid
from follows.i18n import _
from follows.i18n.language import Language
from follows.web.auth import host
from follows.web.request import request

_ALWAYS_ENGLISH = ("admin.", "docs.")
_MOST_TAGS = 20


def of_the_site() -> Languages:
    languages: Languages = current_app.extensions["follows.languages"]
    return languages


def choose(reader: Profile | None = None) -> None:
    """Before the caller is known, for the gate's own refusals, and again after."""
    if request.answer != "json" and not (request.endpoint or "").startswith(_ALWAYS_ENGLISH):
        i18n.speak(of(reader))


def of(reader: Profile | None) -> Language:
    own = reader.language if reader else None
    accepted = request.environ.get("HTTP_ACCEPT_LANGUAGE", "")[:500]
    return _first(of_the_site(), own, host.visit().language, accepted)


def checked(choice: str) -> str:
    """As it is stored. The empty string is no choice, for which a form sends `auto`."""
    found = of_the_site().best([choice])
    if choice not in ("", "auto") and not found:
        message = _("Choose one of these: {codes}.", codes=", ".join(of_the_site().names()))
        raise Invalid("language", "invalid", message)
    return found.code if found else ""


@lru_cache(1024)
def _first(languages: Languages, own: str | None, hosts: str | None, accepted: str) -> Language:
    asked = [tag for tag, quality in parse_accept_header(accepted) if quality][:_MOST_TAGS]
    return languages.best(filter(None, (own, hosts, *asked))) or languages.default
