from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.graph import mutes, private_lists
from follows.graph.relations import MUTE
from follows.web.api import paging, schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.api.schemas import one_of
from follows.web.pages import buttons, context
from follows.web.responses import respond

bp = Blueprint("mutes", __name__)


class NewMute(Struct):
    user_id: user_ids.UserRef


class Muted(Struct):
    muting: Literal[True]
    muter_id: int
    user_id: Annotated[int, Meta(examples=[2])]


class MutedUser(schemas.Person, kw_only=True):
    muted_at: datetime


class Mutes(Struct):
    items: list[Annotated[Any, one_of(MutedUser, schemas.UnavailableUser)]]
    count: int
    next_cursor: str | None


@bp.get("/users/<user:user_id>/mutes")
@api("user", replies={200: Mutes})
def index(caller: Caller, actor: Actor, query: ListQuery) -> Response:
    """Whom this user mutes."""
    page = private_lists.of(MUTE, actor, query.window())
    items = [
        schemas.person(
            MutedUser, entry.card, caller.sees_external_ids, muted_at=as_datetime(entry.at)
        )
        if entry.card.active
        else schemas.UnavailableUser(entry.card.id, True)
        for entry in page.entries
    ]
    return respond(
        Mutes(items, page.count, paging.as_cursor(page.next_cursor)),
        page="settings/mutes.html",
        partial="settings/_mutes.html" if query.cursor else "",
        context=lambda: context.listing(page),
    )


@bp.post("/users/<user:user_id>/mutes")
@api("user", replies={201: Muted, 200: Muted})
def mute(actor: Actor, body: NewMute) -> Response:
    """Mute someone, who is not told.

    Follows stay. They give no notice, are not suggested, and can be left out of a feed.
    """
    other_id = user_ids.resolve(body.user_id)
    status, outcome = (201, "muted") if mutes.mute(actor, other_id) else (200, "already-muting")
    return buttons.respond_with(Muted(True, actor.id, other_id), status, other_id, outcome)


@bp.delete("/users/<user:user_id>/mutes/<user:other_id>")
@api("user", replies={204: None})
def unmute(actor: Actor, other_id: int) -> Response:
    """Unmute."""
    outcome = buttons.outcome_of(
        lambda: mutes.unmute(actor, other_id), "unmuted", missing="not-muting"
    )
    return buttons.respond_with(None, 204, other_id, outcome)
