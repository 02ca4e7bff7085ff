from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.graph import blocks, private_lists
from follows.graph.relations import BLOCK
from follows.web.api import paging, schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.api.schemas import one_of
from follows.web.pages import buttons, context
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
@api("user", replies={200: Blocks})
def index(caller: Caller, actor: Actor, query: ListQuery) -> Response:
    """Whom this user blocks."""
    page = private_lists.of(BLOCK, actor, query.window())
    items = [
        schemas.person(
            BlockedUser, entry.card, caller.sees_external_ids, blocked_at=as_datetime(entry.at)
        )
        if entry.card.active
        else schemas.UnavailableUser(entry.card.id, True)
        for entry in page.entries
    ]
    return respond(
        Blocks(items, page.count, paging.as_cursor(page.next_cursor)),
        page="settings/blocks.html",
        partial="people/_rows.html" if query.cursor else "",
        context=lambda: context.listing(page),
    )


@bp.post("/users/<user:user_id>/blocks")
@api("user", replies={201: Blocked, 200: Blocked})
def block(actor: Actor, body: NewBlock) -> Response:
    """Block someone.

    It ends follows and requests in both directions. The other person is not told.
    """
    other_id = user_ids.resolve(body.user_id)
    status, outcome = (
        (201, "blocked") if blocks.block(actor, other_id) else (200, "already-blocking")
    )
    return buttons.respond_with(Blocked(True, actor.id, other_id), status, other_id, outcome)


@bp.delete("/users/<user:user_id>/blocks/<user:other_id>")
@api("user", replies={204: None})
def unblock(actor: Actor, other_id: int) -> Response:
    """Unblock. It restores no follow."""
    outcome = buttons.outcome_of(
        lambda: blocks.unblock(actor, other_id), "unblocked", missing="not-blocking"
    )
    return buttons.respond_with(None, 204, other_id, outcome)
