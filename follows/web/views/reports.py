from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Meta, Struct

from follows.accounts import callers, features
from follows.accounts.callers import Caller
from follows.errors import Invalid
from follows.i18n import _
from follows.moderation import reports
from follows.store import reads
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import ExternalIdBeside, UserRef
from follows.web.pages import context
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
    user_external_id: ExternalIdBeside = UNSET


@bp.get("/reports/new")
@api("signed-in", replies={200: schemas.User}, scope="read")
def form(caller: Caller, query: ReportedQuery) -> Response:
    """The profile that a report would keep."""
    features.require("reports", caller)
    user_id = user_ids.resolve(query.user_id)
    # What has been written about someone is kept, whatever has become of them since.
    user = (request.problem and reads.stored_profile(user_id)) or reads.active_profile(user_id)
    return respond(
        schemas.user(user),
        page="reports/new.html",
        context=lambda: {"row": context.rows([user])[0]},
    )


@bp.post("/reports")
@api(
    "credentials",
    replies={201: FiledReport},
    form="reports.form",
    checks={"comment": reports.checked_comment},
)
def create(caller: Caller, body: NewReport) -> Response:
    """Report an account to the moderators. The report keeps the profile as it is now."""
    named = body.reporter_id
    reporter_id = caller.user_id if named is None else user_ids.resolve(named, "reporter_id")
    if reporter_id is None:
        raise Invalid("reporter_id", "required", "A service must say whose report this is.")
    actor = callers.acting_as(caller, reporter_id)
    user_id = user_ids.resolve(body.user_id)
    if body.block:
        callers.require_scope(caller, "graph")
    report_id = reports.file(actor, user_id, body.category, body.comment, block=body.block)
    is_shown = reads.profiles([user_id])[user_id].active
    return respond(
        FiledReport(report_id, user_id, body.category, body.block),
        status=201,
        redirect=url_for("users.show", user_id=user_id) if is_shown else url_for("home.index"),
        message=_("Thank you. The moderators have your report, and you block this account.")
        if body.block
        else _("Thank you. The moderators have your report."),
    )
