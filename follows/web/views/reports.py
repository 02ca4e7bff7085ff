from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts import callers
from follows.errors import Invalid
from follows.moderation import reports
from follows.store import reads
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef
from follows.web.auth.access import acting_as
from follows.web.pages import context
from follows.web.pages.forms import form_of
from follows.web.parsing import read_body, read_query
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("reports", __name__)


class ReportedQuery(Struct):
    user_id: UserRef


class NewReport(Struct):
    user_id: UserRef
    category: Annotated[reports.Category, Meta(examples=["spam"])]
    comment: Annotated[str, Meta(description="Up to 1,000 characters.")] = ""
    block: Annotated[bool, Meta(description="Also blocks the account.")] = False
    reporter_id: Annotated[UserRef, Meta(description="For a service: whose report.")] | None = None


class FiledReport(Struct):
    id: int
    user_id: int
    category: reports.Category
    blocking: bool


@bp.get("/reports/new")
@api("user", query=ReportedQuery, replies={200: schemas.User})
def form() -> Response:
    """The profile that a report would keep."""
    callers.require_user(request.caller)
    user = reads.active_profile(user_ids.resolve(read_query(ReportedQuery).user_id))
    return respond(
        schemas.user(user),
        page="reports/new.html",
        context=lambda: {"row": context.rows([user])[0]},
    )


@bp.post("/reports")
@api("user", body=NewReport, replies={201: FiledReport})
@form_of("reports.form")
def create() -> Response:
    """Report an account to the moderators. The report keeps the profile as it is now."""
    callers.require_credentials(request.caller)
    new = read_body(NewReport)
    reporter = request.caller.user_id if new.reporter_id is None else new.reporter_id
    if reporter is None:
        raise Invalid("reporter_id", "required", "A service must say whose report this is.")
    actor, user_id = acting_as(user_ids.resolve(reporter)), user_ids.resolve(new.user_id)
    report_id = reports.file(actor, user_id, new.category, new.comment, block=new.block)
    return respond(
        FiledReport(report_id, user_id, new.category, new.block),
        status=201,
        redirect=f"/users/{user_id}",
        message="Thank you. The moderators have your report"
        + (", and you block this account." if new.block else "."),
    )
