from datetime import datetime
from typing import Annotated, Literal

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct, field

from follows.accounts.callers import Caller
from follows.clock import as_datetime
from follows.english import plural
from follows.errors import Invalid
from follows.moderation import bulk, finder, records
from follows.moderation.sanctions import Sanction
from follows.moderation.signals import board
from follows.store import jobs, reads
from follows.web.api import paging, user_ids
from follows.web.api.decorator import api
from follows.web.api.schemas import Job, job
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import local_path, way_back
from follows.web.views.admin import schemas

bp = Blueprint("bulk", __name__, url_prefix="/bulk")

Ids = Annotated[list[user_ids.UserRef], Meta(max_length=4000)]


class NewBulkAction(finder.Filters, kw_only=True):
    """`scope` says which counts: the `user_ids`, or the filters of /admin/users."""

    action: Sanction
    scope: Literal["selected", "matching"] = "selected"
    user_ids: Ids = field(default_factory=list)


class Exclusions(Struct):
    exclude: Ids = field(default_factory=list)


class BulkRun(schemas.Reasoned):
    exclude: Ids = field(default_factory=list)


class BulkAction(Struct):
    """`left_out` were that way already, or of too high a role."""

    id: int
    url: str
    action: Sanction
    state: bulk.State
    accounts: int
    left_out: int
    actor_id: int
    created_at: datetime
    progress: Job | None


class BulkActionPage(Struct):
    bulk_action: BulkAction
    items: list[schemas.ManagedUser]
    next_cursor: str | None


@bp.post("")
@api("moderator", replies={201: BulkAction})
def preview(caller: Caller, body: NewBulkAction) -> Response:
    """Prepare a bulk action. It fixes who is meant, and changes nothing yet."""
    whom = body if body.scope == "matching" else user_ids.resolve_all(body.user_ids)
    if whom is body and not body.given():
        raise Invalid("scope", "no-filter", "Set a filter first. Without one, everyone matches.")
    result = shaped(bulk.preview(caller, body.action, whom))
    return respond(result, status=201, headers=[("Location", result.url)], redirect=result.url)


@bp.get("/<id:bulk_id>")
@api("moderator", replies={200: BulkActionPage})
def show(caller: Caller, bulk_id: int, query: schemas.PageQuery) -> Response:
    """A bulk action, with its progress and its accounts, oldest first."""
    action = bulk.find(bulk_id)
    users, cursor = bulk.members(bulk_id, query.position, query.limit)
    items = [schemas.managed(user) for user in users]

    def context() -> dict[str, object]:
        entries, _ = records.audit_page(caller, records.AuditFilter(bulk_id=bulk_id), None, 2)
        return {
            "users": users,
            "evidence": board.evidence_for([user.id for user in users]),
            "entries": entries,
            "people": reads.stored_profiles([entry.actor_id or 0 for entry in entries]),
        }

    return respond(
        BulkActionPage(shaped(action), items, paging.as_cursor(cursor)),
        page="admin/bulk.html",
        partial="admin/_bulk_progress.html",
        context=context,
    )


@bp.post("/<id:bulk_id>/exclusions")
@api("moderator", replies={200: BulkAction})
def exclude(bulk_id: int, body: Exclusions) -> Response:
    """Take accounts out of a preview."""
    spared = user_ids.resolve_all(body.exclude)
    bulk.exclude(bulk_id, spared)
    result = shaped(bulk.find(bulk_id))
    message = f"The preview now holds {plural(result.accounts, 'account')}." if spared else ""
    onward = local_path(request.args.get("next", ""), way_back(result.url))
    return respond(result, redirect=onward, message=message)


@bp.post("/<id:bulk_id>/run")
@api("moderator", replies={200: BulkAction, 202: BulkAction})
def run(caller: Caller, bulk_id: int, body: BulkRun) -> Response:
    """Carry out a preview. It is 202 while the work goes on."""
    return _under_way(bulk.run(caller, bulk_id, body.reason, user_ids.resolve_all(body.exclude)))


@bp.post("/<id:bulk_id>/undo")
@api("moderator", replies={200: BulkAction, 202: BulkAction})
def undo(caller: Caller, bulk_id: int, body: schemas.Reasoned) -> Response:
    """Undo a bulk action, finished or not. Later decisions about its accounts stand."""
    return _under_way(bulk.undo(caller, bulk_id, body.reason))


def shaped(action: bulk.Bulk) -> BulkAction:
    under_way = action.job is not None and action.state in ("running", "undoing")
    return BulkAction(
        action.id,
        url_for("admin.bulk.show", bulk_id=action.id),
        action.action,
        action.state,
        action.members,
        action.left_out,
        action.actor_id,
        as_datetime(action.created_at),
        job(jobs.progress(action.job or "")) if under_way else None,
    )


def _under_way(action: bulk.Bulk) -> Response:
    result = shaped(action)
    status = 202 if result.progress else 200
    return respond(result, status=status, headers=[("Location", result.url)], redirect=result.url)
