"""`_` and `ngettext` give a message in the language of the page that is being made.

Where there is no such page, as for JSON, the admin pages and commands, they give English.
"""

from flask import g, has_app_context

from follows.i18n.language import ENGLISH, Language


def speak(language: Language) -> None:
    """For the rest of this request."""
    g.follows_language = language


def current() -> Language:
    language: Language = g.get("follows_language", ENGLISH) if has_app_context() else ENGLISH
    return language


def _(message: str, /, **values: object) -> str:
    return current().text(message, **values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    return current().counted_text(singular, plural, count, **values)


def translatable(message: str) -> str:
    """Marks a constant for the catalogues. `_` translates it where it is used."""
    return message
