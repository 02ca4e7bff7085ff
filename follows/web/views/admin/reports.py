from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct, field

from follows.accounts.callers import Caller
from follows.common.english import plural
from follows.db.records import LARGEST_ID
from follows.errors import no_such_user
from follows.moderation import reports
from follows.store import reads
from follows.web.api import paging
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.urls import way_back
from follows.web.views.admin import schemas

bp = Blueprint("reports", __name__)

ReportId = Annotated[int, Meta(ge=0, le=LARGEST_ID)]


class QueueQuery(Struct, paging.Paged, kw_only=True):
    status: reports.Status = "open"
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    cursor: paging.CompoundCursor | None = None


class AboutQuery(paging.PageQuery, kw_only=True):
    status: reports.Status | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200


class Case(Struct):
    """`reports` holds 20 of the `count`, from as many reporters as it can. `url` lists all."""

    user: schemas.ManagedUser
    count: int
    reports: list[schemas.Report]
    reporters: int
    url: str


class Reports(Struct):
    items: list[schemas.Report]
    count: int
    next_cursor: str | None


class Queue(Struct):
    items: list[Case]
    count: int
    next_cursor: str | None


class Verdict(schemas.Reasoned):
    outcome: reports.Outcome
    up_to: Annotated[ReportId, Meta(description="The newest report that one has read.")] = (
        LARGEST_ID
    )
    down_to: Annotated[ReportId, Meta(description="The oldest report that one has read.")] = 0
    report_ids: Annotated[
        list[ReportId], Meta(max_length=1000, description="If given, only these are closed.")
    ] = field(default_factory=list)


@bp.get("/reports")
@api("moderator", replies={200: Queue})
def index(caller: Caller, query: QueueQuery) -> Response:
    """Reports, grouped by account, the one with the most reporters first.

    Reports about moderators and admins are for admins. Those about an admin go to the other
    admins, if there are any.
    """
    after = (query.positions[0], query.positions[-1]) if query.cursor else None
    ranks = reports.ranked(caller, query.status, after, query.limit + 1)
    shown = ranks[: query.limit]
    cursor = f"{shown[-1].reporters}-{shown[-1].first_id}" if ranks[query.limit :] else None
    cases = reports.cases(caller, query.status, shown)
    items = [
        Case(
            schemas.managed(case.user),
            case.total,
            [schemas.report(report) for report in case.reports],
            rank.reporters,
            url_for("admin.reports.about", user_id=rank.user_id, status=query.status),
        )
        for case, rank in zip(cases, shown, strict=True)
    ]
    return respond(
        Queue(items, reports.totals(caller, query.status)[1], cursor),
        page="admin/reports.html",
        context=lambda: {
            "cases": cases,
            "status": query.status,
            "people": reads.stored_profiles(
                reports.reporter_ids(r for c in cases for r in c.reports)
            ),
        },
    )


@bp.get("/users/<user:user_id>/reports")
@api("moderator", replies={200: Reports})
def about(caller: Caller, user_id: int, query: AboutQuery) -> Response:
    """Every report about one account, newest first. They outlast the account."""
    if (user := reads.stored_profile(user_id)) is None:
        raise no_such_user()
    filed, cursor = reports.page_about(caller, user_id, query.status, query.position, query.limit)
    counts = reports.counts_about(caller, user_id)
    count = counts.get(query.status, 0) if query.status else sum(counts.values())
    return respond(
        Reports([schemas.report(report) for report in filed], count, paging.as_cursor(cursor)),
        page="admin/reports_about.html",
        context=lambda: {
            "user": user,
            "reports": filed,
            "status": query.status,
            "open_count": counts.get("open", 0),
            "people": reads.stored_profiles(reports.reporter_ids(filed)),
        },
    )


@bp.get("/reports/<id:report_id>/portrait")
@api("moderator", replies={200: "image/webp"})
def portrait(caller: Caller, report_id: int) -> Response:
    """The portrait that an account had when it was reported."""
    return schemas.private_image(reports.portrait(caller, report_id))


@bp.post("/users/<user:user_id>/verdict")
@api("moderator", replies={200: reports.Closed}, form="admin.reports.about")
def close(caller: Caller, user_id: int, body: Verdict) -> Response:
    """Resolve or dismiss the open reports about an account."""
    read = reports.Read(body.down_to, body.up_to, body.report_ids)
    result = reports.close(caller, user_id, body.outcome, body.reason, read)
    message = f"{body.outcome.capitalize()} {plural(result.closed, 'report')}."
    if result.still_open:
        message += f" {plural(result.still_open, 'other is', 'others are')} still open."
    back = way_back(url_for("admin.reports.index"))
    return respond(result, redirect=back, message=message)
