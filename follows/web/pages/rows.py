"""The plain rows of a list of people, and the top of a profile."""

from collections.abc import Sequence

from flask import get_template_attribute, render_template
from markupsafe import Markup
from msgspec.structs import astuple

from follows.db.records import Card, Side
from follows.graph.ties import Ties
from follows.web.pages.context import Row
from follows.web.pages.stencils import Stencils
from follows.web.request import request


def people(rows: Sequence[Row], macro: str = "person") -> Markup:
    """`macro` names one in macros/people.html that takes a row, the viewer and a token."""
    draw = Stencils().draw
    return Markup("".join([draw(_row, row.card, astuple(row.ties), macro) for row in rows]))


def profile_top(owner: Card, ties: Ties, side: Side, with_bell: bool) -> Markup:
    moderates = request.caller.is_moderator
    return Markup(Stencils().draw(_top, owner, astuple(ties), side, bool(with_bell), moderates))


def _row(card: Card, me: int | None, token: str, ties: tuple[bool, ...], macro: str) -> str:
    draw = get_template_attribute("macros/people.html", macro)
    return str(draw(Row(card, Ties(*ties)), me, token))


def _top(
    owner: Card,
    me: int | None,
    _token: str,
    ties: tuple[bool, ...],
    side: Side,
    with_bell: bool,
    _moderates: bool,
) -> str:
    values = {"owner": owner, "me": me, "ties": Ties(*ties), "side": side, "with_bell": with_bell}
    return render_template("profiles/_top.html", **values)
