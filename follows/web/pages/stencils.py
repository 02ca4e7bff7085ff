"""Parts of a page that look alike for most people: a list's rows, the header, a profile's buttons.

They would be most of a page's work. So each is drawn once, for a stand-in, and what is left to do
for a person is to put their name, handle and so on in the stand-in's place. Such a template may
show those fields, but must not ask about them beyond whether they are empty.
"""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from flask import current_app
from markupsafe import escape

from follows import i18n
from follows.db.records import Card
from follows.settings import current_settings
from follows.web import urls
from follows.web.auth import csrf
from follows.web.pages.filters import initials
from follows.web.request import request

# It takes a card, the viewer's id and a CSRF token, and then anything else that it depends on.
Drawing = Callable[..., str]

# A portrait's colour goes by the remainder of the id, which the stand-in therefore shares.
_COLOURS = 12
_ID = 7_531_864_297_531_864 * _COLOURS
_VIEWER = 864_297_531_864_297_531
_NAME = "Ꙁstand Ꙃin"
_HANDLE, _BIO, _PORTRAIT, _TOKEN = "stand_in_handle", "stand_in_bio", "/stand_in", "stand_in_token"


class Stencils:
    """For one request."""

    def __init__(self) -> None:
        self._viewer, self._token = request.caller.user_id, csrf.token()
        self._site = (current_app.jinja_env, request.script_root, i18n.current())
        # A host's own templates may ask anything.
        self._is_off = bool(current_settings().templates_dir)

    def draw(self, drawing: Drawing, card: Card, *rest: Hashable) -> str:
        if self._is_off:
            return drawing(card, self._viewer, self._token, *rest)
        user_id, name, handle, bio, viewer = card.id, card.name, card.handle, card.bio, self._viewer
        portrait = (card.portrait_version or card.portrait_url) and urls.shown_portrait(card)
        text, order = _stencil(
            self._site,
            drawing,
            rest,
            user_id % _COLOURS,
            (bool(name), bool(handle), bool(bio), bool(portrait)),
            (card.private, card.status, card.kind),
            None if viewer is None else viewer == user_id,
        )
        values = (
            user_id,
            viewer,
            *_name_and_initials(name),
            # Made of letters, digits and _, which need no escaping.
            handle,
            bio and escape(bio),
            portrait and escape(portrait),
            self._token,
        )
        return str(text % order(values))


@lru_cache(4096)
def _stencil(
    _site: object,
    drawing: Drawing,
    rest: tuple[Hashable, ...],
    colour: int,
    has: tuple[bool, ...],
    facts: tuple[Any, ...],
    is_viewer: bool | None,
) -> tuple[str, Callable[[tuple[Any, ...]], Any]]:
    """Text with a %s for each blank, and what puts the values in the order of the blanks."""
    name, handle, bio, portrait = (
        mark if there else ""
        for mark, there in zip((_NAME, _HANDLE, _BIO, _PORTRAIT), has, strict=True)
    )
    private, status, kind = facts
    card = Card(_ID + colour, handle or None, name, bio, portrait, 0, private, status, kind=kind)
    viewer = {None: None, True: card.id, False: _VIEWER}[is_viewer]
    # Forms ask for the token themselves.
    html = str(drawing(card, viewer, _TOKEN, *rest)).replace(csrf.token(), _TOKEN)
    marks = [str(card.id), str(_VIEWER), _NAME, initials(_NAME), _HANDLE, _BIO, _PORTRAIT, _TOKEN]
    any_mark = re.compile("|".join(marks))
    blanks = [marks.index(mark) for mark in any_mark.findall(html)]
    return any_mark.sub("%s", html.replace("%", "%%")), itemgetter(*blanks) if blanks else _nothing


def _nothing(_values: object) -> tuple[()]:
    return ()


@lru_cache(65_536)
def _name_and_initials(name: str) -> tuple[str, str]:
    return str(escape(name)), str(escape(initials(name)))
