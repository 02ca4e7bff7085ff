"""The plain rows of a list of people, which are most of a page's work, and so are remembered.

A row depends on the card, the ties and who is looking, and on nothing that can go stale.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from flask import current_app, get_template_attribute
from markupsafe import Markup
from msgspec.structs import astuple

from follows.db.records import Card
from follows.graph.ties import Ties
from follows.web.auth import csrf
from follows.web.pages.context import Row
from follows.web.request import request

REMEMBERED = 30_000
# Users' text is escaped, so it can never look like this.
_TOKEN = Markup("<token>")
_CARD_FIELDS = len(Card.__struct_fields__)
_SOMEONE_ELSE = -1


def people(rows: Sequence[Row], macro: str = "person") -> Markup:
    """`macro` names one in macros/people.html that takes a row, the viewer and a token."""
    me = request.caller.user_id
    site = (current_app.jinja_env, request.site_origin, request.script_root)
    other = None if me is None else _SOMEONE_ELSE
    html = "".join(
        _drawn(
            site,
            macro,
            astuple(row.card)[:_CARD_FIELDS],
            astuple(row.ties),
            me if row.card.id == me else other,
        )
        for row in rows
    )
    return Markup(html.replace(_TOKEN, csrf.token()))


@lru_cache(REMEMBERED)
def _drawn(
    _site: object, macro: str, card: tuple[Any, ...], ties: tuple[bool, ...], me: int | None
) -> str:
    draw = get_template_attribute("macros/people.html", macro)
    return str(draw(Row(Card(*card), Ties(*ties)), me, _TOKEN))
