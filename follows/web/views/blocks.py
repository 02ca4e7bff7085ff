from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.clock import as_datetime
from follows.graph import blocks, private_lists
from follows.web.api import paging, schemas, user_ids
from follows.web.api.decorator import api, one_of
from follows.web.api.paging import ListQuery
from follows.web.auth.access import acting_as
from follows.web.pages import buttons, context
from follows.web.parsing import read_body, read_query
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("blocks", __name__)


class NewBlock(Struct):
    user_id: user_ids.UserRef


class Blocked(Struct):
    blocking: Literal[True]
    blocker_id: int
    user_id: Annotated[int, Meta(examples=[2])]


class BlockedUser(schemas.Person, kw_only=True):
    blocked_at: datetime


class Blocks(Struct):
    items: list[Annotated[Any, one_of(BlockedUser, schemas.UnavailableUser)]]
    count: int
    next_cursor: str | None


@bp.get("/users/<user:user_id>/blocks")
@api("user", query=ListQuery, replies={200: Blocks})
def index(user_id: int) -> Response:
    """Whom this user blocks."""
    actor, query = acting_as(user_id), read_query(ListQuery)
    page = private_lists.blocks(actor, query.window())
    items = [
        schemas.person(
            BlockedUser, entry.card, request.caller.service, blocked_at=as_datetime(entry.at)
        )
        if entry.card.active
        else schemas.UnavailableUser(entry.card.id, True)
        for entry in page.entries
    ]
    return respond(
        Blocks(items, page.count, paging.as_cursor(page.next_cursor)),
        headers=paging.link_header(page.next_cursor),
        page="settings/blocks.html",
        partial="people/_rows.html" if query.cursor else "",
        context=lambda: context.listing(page),
    )


@bp.post("/users/<user:user_id>/blocks")
@api("user", body=NewBlock, replies={201: Blocked, 200: Blocked})
def block(user_id: int) -> Response:
    """Block someone.

    It ends follows and requests in both directions. The other person is not told.
    """
    actor = acting_as(user_id)
    other_id = user_ids.resolve(read_body(NewBlock).user_id)
    status = 201 if blocks.block(actor, other_id) else 200
    return buttons.respond_with(
        Blocked(True, user_id, other_id), status, other_id, "You blocked {name}."
    )


@bp.delete("/users/<user:user_id>/blocks/<user:other_id>")
@api("user", replies={204: None})
def unblock(user_id: int, other_id: int) -> Response:
    """Unblock. It restores no follow."""
    with buttons.done_already("not-blocking"):
        blocks.unblock(acting_as(user_id), other_id)
    return buttons.respond_with(None, 204, other_id, "You unblocked {name}.")
