from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts.callers import Caller
from follows.db.records import LARGEST_ID
from follows.english import plural
from follows.moderation import reports
from follows.store import reads
from follows.web.api import paging
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.urls import way_back
from follows.web.views.admin import schemas

bp = Blueprint("reports", __name__)


class QueueQuery(schemas.PageQuery, kw_only=True):
    status: reports.Status = "open"
    limit: Annotated[int, Meta(ge=1, le=100)] = 20


class Case(Struct):
    """`reports` holds the newest 20 of the `count` about this user."""

    user: schemas.ManagedUser
    count: int
    reports: list[schemas.Report]


class Queue(Struct):
    items: list[Case]
    count: int
    next_cursor: str | None


class Verdict(schemas.Reasoned):
    outcome: reports.Outcome
    up_to: Annotated[
        int, Meta(ge=0, le=LARGEST_ID, description="The newest report id that one has read.")
    ] = LARGEST_ID


class Closed(Struct):
    closed: int


@bp.get("/reports")
@api("moderator", replies={200: Queue})
def index(caller: Caller, query: QueueQuery) -> Response:
    """Reports, grouped by account, the most reported first.

    Reports about moderators and admins are for admins.
    """
    start = query.position or 0
    cases = reports.queue(caller, query.status, start, query.limit)
    accounts = reports.totals(caller, query.status)[1]
    cursor = start + query.limit if start + query.limit < accounts else None
    items = [
        Case(schemas.managed(case.user), case.total, [schemas.report(r) for r in case.reports])
        for case in cases
    ]
    return respond(
        Queue(items, accounts, paging.as_cursor(cursor)),
        page="admin/reports.html",
        context=lambda: {
            "cases": cases,
            "status": query.status,
            "people": reads.stored_profiles([r.reporter_id for c in cases for r in c.reports]),
        },
    )


@bp.get("/reports/<id:report_id>/portrait")
@api("moderator", replies={200: "image/webp"})
def portrait(caller: Caller, report_id: int) -> Response:
    """The portrait that an account had when it was reported."""
    image = reports.portrait(caller, report_id)
    return Response(image, mimetype="image/webp", headers={"Cache-Control": "private, no-cache"})


@bp.post("/users/<user:user_id>/verdict")
@api("moderator", replies={200: Closed})
def close(caller: Caller, user_id: int, body: Verdict) -> Response:
    """Resolve or dismiss the open reports about an account."""
    closed = reports.close(caller, user_id, body.outcome, body.reason, body.up_to)
    message = f"{body.outcome.capitalize()} {plural(closed, 'report')}."
    return respond(
        Closed(closed), redirect=way_back(url_for("admin.reports.index")), message=message
    )
