"""Cleans the text of a form's field, and refuses what is blank or too long."""

import re
from urllib.parse import urlsplit

from follows.common.text import CODE_POINTS_EACH, cut, is_blank, one_line
from follows.errors import Invalid
from follows.i18n import _, translatable

# The fields that users fill in, as the messages below name them.
_FIELDS = (translatable("name"), translatable("bio"), translatable("comment"))
# Browsers take //host and /\host for other sites, so a path begins with one slash alone.
_WEB_ADDRESS = re.compile(r"(https?:/)?/[^/\\\s]\S*", re.IGNORECASE)


def required_line(field: str, text: str, longest: int) -> str:
    line = one_line(text)
    if is_blank(line):
        raise Invalid(field, "required", _("The {field} cannot be blank.", field=_(field)))
    return _within(field, line, longest)


def paragraphs(field: str, text: str, longest: int) -> str:
    return _within(field, in_paragraphs(text), longest)


def in_paragraphs(text: str) -> str:
    lines = "\n".join(one_line(line) for line in text.splitlines())
    return re.sub("\n{3,}", "\n\n", lines).strip()


def web_address(field: str, text: str, longest: int) -> str:
    """One that is safe as a link or as the source of a picture. Only services send these."""
    if len(text) > longest or not is_web_address(text):
        message = (
            f"An address starts with https://, http:// or /, and has at most {longest:,} "
            "characters, with no space."
        )
        raise Invalid(field, "invalid", message)
    return text


def is_web_address(text: str) -> bool:
    try:
        urlsplit(text)
    except ValueError:
        return False
    return text.isprintable() and bool(_WEB_ADDRESS.fullmatch(text))


def _within(field: str, text: str, longest: int) -> str:
    if cut(text, longest) == text:
        return text
    room = longest * CODE_POINTS_EACH
    message = translatable("The {field} can have at most {most} characters.")
    if len(text) > room and not text.isascii():
        message = translatable(
            "The {field} can have at most {most} characters, made of at most {room} code points."
        )
    raise Invalid(field, "too-long", _(message, field=_(field), most=longest, room=room))
