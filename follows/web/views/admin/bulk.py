from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Meta, Struct, UnsetType, field, structs

from follows.accounts.callers import Caller
from follows.common.clock import as_datetime
from follows.errors import Invalid
from follows.moderation import bulk, bulk_outcomes, finder, records
from follows.moderation.sanctions import Sanction
from follows.moderation.signals import board
from follows.store import jobs, reads
from follows.web.api import paging, user_ids
from follows.web.api.decorator import api
from follows.web.api.schemas import Job, job
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import local_path
from follows.web.views.admin import schemas

bp = Blueprint("bulk", __name__, url_prefix="/bulk")

PAGE = "admin.bulk.show"

Ids = Annotated[list[user_ids.UserRef], Meta(max_length=4000)]


class NewBulkAction(finder.Filters, kw_only=True):
    """`scope` says which counts: the `user_ids`, or the filters of /admin/users."""

    action: Sanction
    scope: Literal["selected", "matching"] = "selected"
    user_ids: Ids = field(default_factory=list)


class Exclusions(Struct, kw_only=True):
    """`include` puts back accounts that were spared, unless `exclude` names them too."""

    exclude: Ids = field(default_factory=list)
    include: Ids = field(default_factory=list)

    def resolved(self) -> tuple[list[int], list[int]]:
        return user_ids.resolve_all(self.exclude), user_ids.resolve_all(self.include)


class Amendment(Exclusions, kw_only=True):
    reason: Annotated[str, Meta(description="A draft, which the page shows again.")] | UnsetType = (
        UNSET
    )


class BulkRun(Exclusions, kw_only=True):
    reason: schemas.Reason
    revision: (
        Annotated[str, Meta(description="The preview's, as it was read. A stale one is 409.")]
        | None
    ) = None


class MembersQuery(schemas.PageQuery, kw_only=True):
    everyone: Annotated[bool, Meta(description="Also those spared or left alone.")] = False


class BulkAction(Struct):
    """`left_out` of the preview were those that it would not change, or of too high a role.

    `run` and `undo` say what really happened, once each has begun.
    """

    id: int
    url: str
    action: Sanction
    state: bulk.State
    accounts: int
    left_out: int
    actor_id: int
    created_at: datetime
    progress: Job | None
    spared: int
    run: bulk_outcomes.Tally | None
    undo: bulk_outcomes.Tally | None


class Member(schemas.ManagedUser, kw_only=True):
    outcome: bulk_outcomes.Fate


class BulkActionPage(Struct):
    bulk_action: BulkAction
    revision: str
    items: list[Member]
    next_cursor: str | None


@bp.post("")
@api("moderator", replies={201: BulkAction}, form="admin.accounts.index")
def preview(caller: Caller, body: NewBulkAction) -> Response:
    """Prepare a bulk action. It fixes who is meant, and changes nothing yet."""
    whom = body if body.scope == "matching" else user_ids.resolve_all(body.user_ids)
    if whom is body and not body.given():
        raise Invalid("scope", "no-filter", "Set a filter first. Without one, everyone matches.")
    (result,) = shaped(bulk.preview(caller, body.action, whom))
    search = url_for("admin.accounts.index", action=body.action, **body.given())
    page = url_for(PAGE, bulk_id=result.id, back=search)
    return respond(result, status=201, headers=[("Location", result.url)], redirect=page)


@bp.get("/<id:bulk_id>")
@api("moderator", replies={200: BulkActionPage})
def show(caller: Caller, bulk_id: int, query: MembersQuery) -> Response:
    """A bulk action, with its progress and its accounts, oldest first."""
    # It is read first, so that it is never newer than what is shown with it.
    revision = bulk.revision(bulk_id)
    (action,) = shaped(bulk.find(bulk_id))
    everyone = query.everyone or request.answer != "json"
    members, cursor = bulk.members(bulk_id, query.position, query.limit, everyone=everyone)
    items = [
        Member(**structs.asdict(schemas.managed(user)), outcome=fate) for user, fate in members
    ]

    def context() -> dict[str, object]:
        entries, _ = records.audit_page(caller, records.AuditFilter(bulk_id=bulk_id), None, 2)
        fates = {user.id: fate for user, fate in members}
        return {
            "users": [user for user, _ in members],
            "fates": fates,
            "evidence": board.evidence_for(list(fates)),
            "entries": entries,
            "people": reads.stored_profiles(schemas.named_in(entries)),
            "undoable": bulk.undoable(caller, bulk_id),
            **_summary(action, revision),
        }

    return respond(
        BulkActionPage(action, revision, items, paging.as_cursor(cursor)),
        page="admin/bulk.html",
        partial="admin/_bulk_progress.html",
        context=context,
    )


@bp.post("/<id:bulk_id>/exclusions")
@api("moderator", replies={200: BulkAction}, form=PAGE)
def exclude(bulk_id: int, body: Amendment) -> Response:
    """Spare accounts of a preview, or put them back."""
    draft = None if body.reason is UNSET else body.reason
    spare, put_back = body.resolved()
    bulk.amend(bulk_id, spare, put_back, draft)
    revision = bulk.revision(bulk_id)
    (result,) = shaped(bulk.find(bulk_id))
    return respond(
        result,
        partial="admin/_spared.html",
        context=lambda: {
            "users": reads.stored_profiles([*spare, *put_back]).values(),
            "spared": spare,
            **_summary(result, revision),
        },
        redirect=url_for(PAGE, bulk_id=bulk_id, **_place()),
        message=f"{'Spared' if spare else 'Put back'}. The preview now holds {result.accounts:,}.",
    )


@bp.post("/<id:bulk_id>/run")
@api("moderator", replies={200: BulkAction, 202: BulkAction}, form=PAGE)
def run(caller: Caller, bulk_id: int, body: BulkRun) -> Response:
    """Carry out a preview. It is 202 while the work goes on."""
    return _under_way(bulk.run(caller, bulk_id, body.reason, *body.resolved(), body.revision))


@bp.post("/<id:bulk_id>/undo")
@api("moderator", replies={200: BulkAction, 202: BulkAction}, form=PAGE)
def undo(caller: Caller, bulk_id: int, body: schemas.Reasoned) -> Response:
    """Undo a bulk action, finished or not. Later decisions about its accounts stand."""
    return _under_way(bulk.undo(caller, bulk_id, body.reason))


def shaped(*actions: bulk.Bulk) -> list[BulkAction]:
    outcomes = bulk_outcomes.of([action.id for action in actions])
    return [_shaped(action, outcomes[action.id]) for action in actions]


def _shaped(action: bulk.Bulk, outcome: bulk_outcomes.Outcome) -> BulkAction:
    under_way = action.job is not None and action.state in ("running", "undoing")
    return BulkAction(
        action.id,
        url_for(PAGE, bulk_id=action.id),
        action.action,
        action.state,
        action.members,
        action.left_out,
        action.actor_id,
        as_datetime(action.created_at),
        job(jobs.progress(action.job or "")) if under_way else None,
        outcome.spared,
        None if action.state == "preview" else outcome.run,
        outcome.undo if action.state in ("undoing", "undone") else None,
    )


def _under_way(action: bulk.Bulk) -> Response:
    (result,) = shaped(action)
    status = 202 if result.progress else 200
    page = url_for(PAGE, bulk_id=action.id, back=_place()["back"])
    return respond(result, status=status, headers=[("Location", result.url)], redirect=page)


def _summary(action: BulkAction, revision: str) -> dict[str, object]:
    """What the top of the page needs."""
    return {
        "bulk": action,
        "revision": revision,
        "unit": "thing" if bulk.is_about_things(action.id) else "account",
        "draft": bulk.draft_of(action.id),
        "place": _place(),
        "back": local_path(request.args.get("back", ""), url_for("admin.accounts.index")),
    }


def _place() -> dict[str, Any]:
    """Which page of the accounts is open, and as `back` the search that they came from."""
    return {name: request.args.get(name) or None for name in ("cursor", "limit", "back")}
