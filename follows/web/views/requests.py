from datetime import datetime

from flask import Blueprint, Response, url_for
from msgspec import Struct

from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.db.records import Window
from follows.graph import private_lists, requests
from follows.graph.relations import REQUEST
from follows.store import reads
from follows.web.api import paging, schemas
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.pages import buttons, context, news
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import way_back
from follows.web.views import home
from follows.web.views.follows import Followed

bp = Blueprint("requests", __name__)


class RequestsQuery(ListQuery, kw_only=True):
    direction: private_lists.Direction = "received"


class Requester(schemas.Person, kw_only=True):
    requested_at: datetime


class Requests(Struct):
    items: list[Requester]
    count: schemas.Length
    next_cursor: str | None


@bp.get("/users/<user:user_id>/requests")
@api("user", replies={200: Requests})
def index(caller: Caller, actor: Actor, query: RequestsQuery) -> Response:
    """Requests that wait for this user's answer, or that this user has sent."""
    page = private_lists.of(REQUEST, actor, query.window(), query.direction)
    service = caller.sees_external_ids
    items = [
        schemas.person(Requester, e.card, service, requested_at=as_datetime(e.at))
        for e in page.entries
    ]
    return respond(
        Requests(items, page.count, paging.as_cursor(page.next_cursor)),
        page="requests/index.html",
        partial="requests/_rows.html" if query.cursor else "",
        context=lambda: context.listing(page) | {"direction": query.direction},
    )


@bp.post("/users/<user:user_id>/requests/<user:follower_id>/accept")
@api("user", replies={200: Followed})
def accept(actor: Actor, follower_id: int) -> Response:
    """Accept a request."""
    outcome = buttons.outcome_of(
        lambda: requests.accept(actor, follower_id), "accepted", missing="no-request"
    )
    return _answered(Followed(True, False, follower_id, actor.id), 200, actor, follower_id, outcome)


@bp.delete("/users/<user:user_id>/requests/<user:follower_id>")
@api("user", replies={204: None})
def decline(actor: Actor, follower_id: int) -> Response:
    """Decline a request. The other person is not told."""
    outcome = buttons.outcome_of(
        lambda: requests.decline(actor, follower_id), "declined", missing="no-request"
    )
    return _answered(None, 204, actor, follower_id, outcome)


def _answered(
    result: Followed | None, status: int, actor: Actor, follower_id: int, outcome: str
) -> Response:
    if request.answer == "json":
        return respond(result, status=status)
    users = reads.profiles([actor.id, follower_id])
    row = context.rows([users[follower_id]])[0]
    if outcome == "no-request" and row.ties.followed_by:
        outcome = "already-accepted"
    waiting = private_lists.of(REQUEST, actor, Window(limit=1), "received").count
    values = {"row": row, "users": users.values(), "waiting": waiting, "outcome": outcome}
    if request.answer == "partial" and request.args.get("place") == "home":
        values |= home.glimpse_of_activity(users[actor.id])
    return respond(
        result,
        redirect=way_back(url_for("requests.index", user_id=actor.id)),
        message=news.of(outcome, row.card),
        partial="requests/_answered.html",
        context=values | {"places": buttons.PLACES},
    )
