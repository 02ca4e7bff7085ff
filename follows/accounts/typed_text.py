"""Cleans the text of a form's field, and refuses what is blank or too long."""

import re

from follows.common.text import CODE_POINTS_EACH, cut, is_blank, one_line
from follows.errors import Invalid
from follows.i18n import _, translatable

# The fields that users fill in, as the messages below name them.
_FIELDS = (translatable("name"), translatable("bio"), translatable("comment"))


def required_line(field: str, text: str, longest: int) -> str:
    line = one_line(text)
    if is_blank(line):
        raise Invalid(field, "required", _("The {field} cannot be blank.", field=_(field)))
    return _within(field, line, longest)


def paragraphs(field: str, text: str, longest: int) -> str:
    lines = "\n".join(one_line(line) for line in text.splitlines())
    return _within(field, re.sub("\n{3,}", "\n\n", lines).strip(), longest)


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
