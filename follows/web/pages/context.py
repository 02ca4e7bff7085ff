"""What pages show beyond their JSON twins: how the viewer stands to each person on them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urlencode

from flask import url_for
from msgspec import Struct

from follows.accounts import things
from follows.db.records import PERSON, Card, Page, Profile, Side, Window
from follows.errors import Forbidden
from follows.graph import lists, shown, ties, visibility
from follows.graph.suggestions import Suggestion
from follows.graph.ties import Ties
from follows.store import reads
from follows.web.api import paging
from follows.web.request import request

Context = dict[str, Any]
# Whether the reader is signed out, is the person in a row, or is anyone else.
Viewer = Literal["visitor", "self", "other"]

_NO_TIES = Ties()


class Row(Struct, gc=False):
    """A person in a list, and how the reader stands to them. It does not say who the reader is."""

    card: Card
    ties: Ties
    viewer: Viewer

    @property
    def state(self) -> shown.State:
        return shown.state_of(self.card, self.ties)


class ProfileList(Struct):
    """The list that is open on a profile. `page` is None if the viewer may not see it."""

    side: Side
    page: Page | None
    rows: list[Row]
    more: str
    only: lists.Filter | None


def rows(cards: Sequence[Card]) -> list[Row]:
    viewer = request.caller.user
    if viewer is None:
        return [Row(card, _NO_TIES, "visitor") for card in cards]
    standing = ties.with_each(viewer.id, [card.id for card in cards])
    return [
        Row(card, standing[card.id], "self" if card.id == viewer.id else "other") for card in cards
    ]


def listing(page: Page) -> Context:
    return {"page": page, "rows": rows([entry.card for entry in page.entries])}


def suggested(found: Sequence[Suggestion]) -> list[tuple[Row, Suggestion]]:
    return list(zip(rows([suggestion.user for suggestion in found]), found, strict=True))


def profile_list(
    owner: Profile, side: Side, page: Page, path: str = "", only: lists.Filter | None = None
) -> Context:
    """A page of one of a profile's lists. `path` is the list's, if it is not this request's."""
    row, *listed = rows([owner, *(entry.card for entry in page.entries)])
    if not visibility.may_see_lists(request.caller, owner, row.ties):
        return {"row": row, "listed": ProfileList(side, None, [], "", only)}
    more = paging.next_url(page.next_cursor, path)
    return {"row": row, "listed": ProfileList(side, page, listed, more, only)}


def profile(
    owner: Profile, side: Side, page: Page, path: str = "", only: lists.Filter | None = None
) -> Context:
    """A whole profile, whose head also names the followers whom the viewer follows."""
    values = profile_list(owner, side, page, path, only)
    viewer, known = request.caller.user, None
    if viewer and viewer.id != owner.id and values["listed"].page:
        known = lists.known_followers(viewer, owner, Window(limit=2), lists.GLANCED_AT)
    return values | {"known": known}


def profile_from_the_top(user_id: int, side: Side, kind: str | None = None) -> Context:
    window = Window(paging.ROWS_ON_A_PAGE)
    path = url_for("lists.people", user_id=user_id, side=side)
    if kind and kind in (PERSON, *things.kinds()):
        # A press can take away the reader's right to see the list.
        with suppress(Forbidden):
            only = lists.Filter(kind=kind)
            owner, page = lists.page(request.caller, user_id, side, window, only)
            return profile(owner, side, page, f"{path}?{urlencode({'kind': kind})}", only)
    owner, page = reads.page(user_id, side, window)
    return profile(owner, side, page, path)
