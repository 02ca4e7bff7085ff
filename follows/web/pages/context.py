"""What pages show beyond their JSON twins: how the viewer stands to each person on them."""

from collections.abc import Sequence
from typing import Any

from flask import url_for
from msgspec import Struct

from follows.db.records import Card, Page, Profile, Side, Window
from follows.graph import lists, ties, visibility
from follows.graph.suggestions import Suggestion
from follows.graph.ties import Ties
from follows.store import reads
from follows.web.api import paging
from follows.web.request import request

Context = dict[str, Any]

_NO_TIES = Ties()


class Row(Struct, gc=False):
    card: Card
    ties: Ties


def rows(cards: Sequence[Card]) -> list[Row]:
    viewer = request.caller.user
    if viewer is None:
        return [Row(card, _NO_TIES) for card in cards]
    standing = ties.of_viewer(viewer, [card.id for card in cards])
    return [Row(card, standing[card.id]) for card in cards]


def listing(page: Page) -> Context:
    return {"page": page, "rows": rows([entry.card for entry in page.entries])}


def suggested(found: Sequence[Suggestion]) -> list[tuple[Row, Suggestion]]:
    return list(zip(rows([suggestion.user for suggestion in found]), found, strict=True))


def profile(owner: Profile, side: Side, read: Page, path: str = "") -> Context:
    """A profile with one of its lists, which becomes None if the viewer may not see it."""
    own_row, *listed = rows([owner, *(entry.card for entry in read.entries)])
    viewer = request.caller.user
    page = read if visibility.may_see_lists(request.caller, owner, own_row.ties) else None
    known = None
    if page and viewer and viewer.id != owner.id:
        known = lists.known_followers(viewer, owner, Window(limit=2))
    return {
        "owner": owner,
        "ties": own_row.ties,
        "side": side,
        "page": page,
        "rows": listed if page else [],
        "more": paging.next_url(page.next_cursor, path) if page else "",
        "known": known,
    }


def profile_from_the_top(user_id: int, side: Side) -> Context:
    owner, page = reads.page(user_id, side, Window(paging.ROWS_ON_A_PAGE))
    return profile(owner, side, page, url_for("lists.people", user_id=user_id, side=side))
