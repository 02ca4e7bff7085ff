"""The plain rows of a list of people. They would be most of a page's work, so they are cached."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

from flask import get_template_attribute
from markupsafe import Markup
from msgspec.structs import astuple

from follows import i18n
from follows.db.records import Card
from follows.graph.ties import Ties
from follows.settings import current_settings
from follows.web.pages.context import Row, Viewer
from follows.web.request import request

Macro = Callable[[Row], str]

# A row and its key take about 2 kB.
_MOST_CACHED = 10_000
_CARD_FIELDS = len(Card.__struct_fields__)


def plain_rows(rows: Sequence[Row], macro_name: str = "person") -> Markup:
    """Draws each row with that macro of macros/people.html."""
    macro = get_template_attribute("macros/people.html", macro_name)
    hosts_templates = current_settings().templates_dir
    if hosts_templates and (hosts_templates / "macros").exists():
        # A host's own macros may ask who is reading.
        return Markup().join(map(macro, rows))
    site = (i18n.current(), request.site_origin, request.script_root)
    drawn = (
        _drawn(macro, site, astuple(row.card)[:_CARD_FIELDS], astuple(row.ties), row.viewer)
        for row in rows
    )
    return Markup("".join(drawn))


@lru_cache(_MOST_CACHED)
def _drawn(
    macro: Macro, _site: Hashable, card: tuple[Any, ...], ties: tuple[bool, ...], viewer: Viewer
) -> str:
    """A row depends on these arguments alone, so a changed user simply has another entry."""
    return macro(Row(Card(*card), Ties(*ties), viewer))
