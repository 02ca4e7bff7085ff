"""The home page, and the activity that it begins with."""

from datetime import date, datetime
from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts import directory, features, things
from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.db.records import LARGEST_ID, PERSON, Profile, Window
from follows.graph import history, notices, private_lists, suggestions
from follows.graph.relations import REQUEST
from follows.i18n import _
from follows.store import reads
from follows.web import urls
from follows.web.api import paging, schemas
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.pages import context
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("home", __name__)

GLIMPSE = Window(limit=6, counted=False)
KINDS_AT_HOME = 2


class Welcome(Struct):
    """`user` is the caller."""

    docs: str
    openapi: str
    user: schemas.User | None


class Notice(schemas.Person, kw_only=True):
    """The person who followed, asked or accepted."""

    type: notices.Kind
    at: datetime
    unread: bool


class Activity(Struct):
    items: list[Notice]
    count: schemas.Length
    next_cursor: str | None


class DayCount(Struct):
    day: date
    followers_count: int


class ActivityQuery(ListQuery, kw_only=True):
    seen: (
        Annotated[
            int,
            Meta(
                ge=0,
                le=LARGEST_ID,
                description="Set by a page's own link, so that later rows stay new.",
            ),
        ]
        | None
    ) = None


class History(Struct):
    items: list[DayCount]


@bp.get("/")
@api("anyone", replies={200: Welcome}, scope="nothing")
def index(caller: Caller) -> Response:
    """Who the caller is, and where the documentation is."""
    user = caller.user
    shown = schemas.user(user) if user else None
    result = Welcome(url_for("docs.page"), url_for("docs.description"), shown)
    if user:
        return respond(result, page="home/home.html", context=lambda: _home(user))
    return respond(result, page="home/welcome.html", context=lambda: _welcome(caller))


@bp.get("/users/<user:user_id>/activity")
@api("user", replies={200: Activity})
def activity(caller: Caller, actor: Actor, query: ActivityQuery) -> Response:
    """New followers, requests and acceptances of the last 90 days.

    Opening the page marks them as read. Reading the JSON does not.
    """
    found = private_lists.activity(actor, query.window_counted_for_json(), query.seen)
    page, service = found.page, caller.sees_external_ids
    items = [
        schemas.person(
            Notice,
            e.card,
            service,
            type=found.kinds[e.key],
            at=as_datetime(e.at),
            unread=e.key in found.unread,
        )
        for e in page.entries
    ]
    if request.answer != "json" and (newest := max(found.kinds, default=0)) > found.last_seen:
        notices.mark_seen(actor.id, newest)
    more = paging.next_url(page.next_cursor)
    if more and query.seen is None:
        more += f"&seen={found.last_seen}"
    same_marks = ""
    if found.unread and query.seen is None:
        same_marks = f"{urls.here_with_query()}{'&' if request.args else '?'}seen={found.last_seen}"
    values = {"activity": found, "more": more, "same_marks": same_marks}
    return respond(
        Activity(items, page.count, paging.as_cursor(page.next_cursor)),
        page="home/activity.html",
        partial="home/_notices.html" if query.cursor else "",
        context=lambda: context.listing(page) | values,
    )


@bp.post("/users/<user:user_id>/activity/read")
@api("user", replies={204: None})
def mark_read(actor: Actor) -> Response:
    """Mark all activity as read."""
    notices.mark_seen(actor.id)
    return respond(None, status=204, message=_("All activity is marked as read."))


@bp.get("/users/<user:user_id>/history")
@api("user", replies={200: History})
def follower_history(actor: Actor) -> Response:
    """The number of followers at the end of each of the last 30 UTC days."""
    days = history.followers_by_day(reads.active_profile(actor.id))
    return respond(History([DayCount(as_datetime(at).date(), count) for at, count in days]))


def _welcome(visitor: Caller) -> context.Context:
    if not features.is_on("discovery"):
        return {}
    return {"rows": context.rows(directory.page(visitor, PERSON, "popular", None, GLIMPSE.limit))}


def glimpse_of_activity(user: Profile) -> context.Context:
    """The parts of the home page that the answer to a request changes."""
    recent = private_lists.activity(Actor(user.id), GLIMPSE)
    by_day = history.followers_by_day(user)
    return context.listing(recent.page) | {"activity": recent, "history": by_day}


def _home(user: Profile) -> context.Context:
    actor = Actor(user.id)
    shown = glimpse_of_activity(user) | {
        "requests": context.listing(private_lists.of(REQUEST, actor, Window(limit=3), "received")),
    }
    if not features.is_on("discovery"):
        return shown
    return shown | {
        "suggestions": context.suggested(suggestions.for_user(actor, 5)),
        "things": {
            kind: context.suggested(found)
            for kind in things.kinds()[:KINDS_AT_HOME]
            if (found := suggestions.for_user(actor, 3, kind))
        },
    }
