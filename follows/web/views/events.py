from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.db.records import LARGEST_ID
from follows.graph import event_feed
from follows.store import event_log
from follows.web.api.decorator import api
from follows.web.responses import respond

bp = Blueprint("events", __name__)


class EventsQuery(Struct):
    after: Annotated[
        int, Meta(ge=0, le=LARGEST_ID, description="The last position one has seen.")
    ] = 0
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 1000


class Events(Struct):
    """`position` is the `after` of the next call. It is `head` once one has caught up."""

    items: list[event_feed.Event]
    position: int
    head: int


class Head(Struct):
    position: int


@bp.get("/events")
@api("service", replies={200: Events}, scope="events")
def index(query: EventsQuery) -> Response:
    """Every change, in commit order, with nothing skipped.

    Events are kept 30 days. A position that is gone, or from before a restore or a bulk import,
    is 410, whose `position` is the one to go on from after a fresh snapshot.
    """
    items, head = event_feed.after(query.after, query.limit)
    return respond(Events(items, items[-1].position if items else query.after, head))


@bp.get("/events/head")
@api("service", replies={200: Head}, scope="events")
def head() -> Response:
    """The newest position. Take it before a snapshot, and replay from it afterwards."""
    return respond(Head(event_log.head()))
