from datetime import datetime
from typing import Annotated, Any

from flask import Blueprint, Response
from msgspec import UNSET, Meta, Struct, UnsetType

from follows.accounts import users
from follows.clock import as_datetime
from follows.db import events
from follows.db.records import LARGEST_ID
from follows.graph import relations
from follows.store import feed
from follows.web.api.decorator import api
from follows.web.responses import respond

bp = Blueprint("events", __name__)

_ROLES = {"user": ("user",)} | {one.name: one.roles for one in relations.ALL}

Id = int | UnsetType
External = str | None | UnsetType


class EventsQuery(Struct):
    after: Annotated[
        int, Meta(ge=0, le=LARGEST_ID, description="The last position one has seen.")
    ] = 0
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 1000


class Event(Struct):
    """Follows and requests name a follower and a followee, blocks a blocker, the rest a user."""

    position: int
    type: Annotated[events.Type, Meta(examples=["follow.created"])]
    reason: Annotated[events.Reason | None, Meta(examples=["follow"])]
    created_at: datetime
    follower_id: Annotated[int | None, Meta(examples=[1])]
    followee_id: Annotated[int | None, Meta(examples=[2])]
    user_id: Id = UNSET
    blocker_id: Id = UNSET
    blocked_id: Id = UNSET
    follower_external_id: External = UNSET
    followee_external_id: External = UNSET
    user_external_id: External = UNSET
    blocker_external_id: External = UNSET
    blocked_external_id: External = UNSET


class Events(Struct):
    """`position` is the `after` of the next call. It is `head` once one has caught up."""

    items: list[Event]
    position: int
    head: int


class Head(Struct):
    position: int


@bp.get("/events")
@api("service", replies={200: Events})
def index(query: EventsQuery) -> Response:
    """Every change, in commit order, with nothing skipped.

    Events are kept 30 days. A position that is gone, or from before a restore or a bulk import,
    is 410, whose `position` is the one to go on from after a fresh snapshot.
    """
    logged, head = feed.after(query.after, query.limit)
    named = {i for event in logged for i in (event.user_id, event.other_id) if i is not None}
    external = users.external_ids(list(named))
    position = logged[-1].position if logged else query.after
    return respond(Events([_shaped(event, external) for event in logged], position, head))


@bp.get("/events/head")
@api("service", replies={200: Head})
def head() -> Response:
    """The newest position. Take it before a snapshot, and replay from it afterwards."""
    return respond(Head(feed.head()))


def _shaped(event: events.Logged, external: dict[int, str]) -> Event:
    subject = event.type.partition(".")[0]
    roles = _ROLES.get(subject, relations.FOLLOW.roles)
    fields: dict[str, Any] = {"follower_id": None, "followee_id": None}
    for role, user_id in zip(roles, (event.user_id, event.other_id), strict=False):
        fields[f"{role}_id"] = user_id
        fields[f"{role}_external_id"] = None if user_id is None else external.get(user_id)
    return Event(event.position, event.type, event.reason, as_datetime(event.created_at), **fields)
