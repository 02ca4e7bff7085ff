"""Finding users, and all that is known of one."""

from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct, structs

from follows.accounts import portraits
from follows.accounts.callers import Caller
from follows.common.clock import as_datetime
from follows.db import events
from follows.db.records import Side, Window
from follows.errors import NotFound
from follows.graph import lists
from follows.moderation import finder, records, reports, set_aside
from follows.moderation.set_aside import SetAside
from follows.moderation.signals import board
from follows.store import list_queries, reads
from follows.web.api import paging
from follows.web.api.decorator import api
from follows.web.api.schemas import UserList, user_list
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.admin import schemas

bp = Blueprint("accounts", __name__)


class UsersQuery(finder.Filters, paging.Paged, kw_only=True):
    limit: paging.Limit = schemas.ROWS_ON_A_PAGE
    cursor: paging.Cursor | None = None


class FollowsQuery(schemas.PageQuery, kw_only=True):
    q: Annotated[str, Meta(max_length=200)] = ""
    set_aside: Annotated[bool, Meta(description="The follows that a suspension took out.")] = False


class ManagedUsers(Struct):
    """Counting stops at 5,000, and `more` says that it did."""

    items: list[schemas.ManagedUser]
    count: int
    more: bool
    next_cursor: str | None


class Change(Struct):
    type: events.Type
    follower_id: int
    followee_id: int
    reason: events.Reason | None
    created_at: datetime


class Dossier(schemas.ManagedUser, kw_only=True):
    """The newest 20 of each. `actions` are the audit entries about this user, notes included."""

    set_aside: SetAside
    signals: list[str]
    recent_changes: list[Change]
    reports: list[schemas.Report]
    actions: list[schemas.AuditEntry]


@bp.get("/users")
@api("moderator", replies={200: ManagedUsers})
def index(query: UsersQuery) -> Response:
    """Find users, newest first. The filters combine."""
    found = finder.page(query, query.position, query.limit)
    cursor = found.next_cursor
    return respond(
        ManagedUsers(
            [schemas.managed(user) for user in found.users],
            found.total,
            found.more,
            paging.as_cursor(cursor),
        ),
        page="admin/users.html",
        partial="admin/_found.html",
        context=lambda: {
            "query": query,
            "given": query.given(),
            "users": found.users,
            "nobody": finder.names_nobody(query.follows),
            "last_owner": finder.last_owner(query.q),
            "evidence": board.evidence_for([user.id for user in found.users]),
            "signal": None if query.signal is None else board.with_id(query.signal),
        },
    )


@bp.get("/users/<user:user_id>")
@api("moderator", replies={200: Dossier})
def show(caller: Caller, user_id: int) -> Response:
    """One user, with recent follows, reports, earlier actions and notes."""
    user = schemas.known(user_id)
    changes, filed = records.recent_changes(user_id), reports.about(caller, user_id)
    entries, older = records.audit_page(caller, records.AuditFilter(user_id=user_id), None, 20)
    signals = board.evidence_for([user_id]).get(user_id, [])
    result = Dossier(
        **structs.asdict(schemas.managed(user)),
        set_aside=set_aside.counts(user_id),
        signals=[why for _, why in signals],
        recent_changes=[Change(*c[1:-1], as_datetime(c.created_at)) for c in changes],
        reports=[schemas.report(report) for report in filed],
        actions=[schemas.audit_entry(entry) for entry in entries],
    )
    named = {
        *(i for change in changes for i in (change.follower_id, change.followee_id)),
        *reports.reporter_ids(filed),
        *schemas.named_in(entries),
    }
    # A refused removal of a follow is shown again here.
    followee_id = (request.view_args or {}).get("followee_id")
    return respond(
        result,
        page="admin/user.html",
        context=lambda: {
            "user": user,
            "signals": signals,
            "changes": changes,
            "reports": filed,
            "report_counts": reports.counts_about(caller, user_id) if filed else {},
            "followee": followee_id and reads.stored_profile(followee_id),
            "entries": entries,
            "older": older,
            "people": reads.stored_profiles([user_id, *named]),
        },
    )


@bp.get("/users/<user:user_id>/followers", defaults={"side": "followers"})
@bp.get("/users/<user:user_id>/following", defaults={"side": "following"})
@api("moderator", replies={200: UserList})
def follows(user_id: int, side: Side, query: FollowsQuery) -> Response:
    """One of a user's lists, with a search, to pick a follow to remove."""
    user = schemas.known(user_id)
    window, words = Window(query.limit, query.position), query.q.strip()
    if query.set_aside:
        page = set_aside.page(user_id, side, window, words)
    elif words:
        page = lists.filtered(user, side, window, lists.Filter(words))
    else:
        page = list_queries.page(user, side, window)
    return respond(
        user_list(page),
        page="admin/follows.html",
        context=lambda: {
            "user": user,
            "side": side,
            "page": page,
            "words": words,
            "aside": query.set_aside,
            "set_aside": set_aside.counts(user_id),
            "people": reads.stored_profiles([entry.card.id for entry in page.entries]),
        },
    )


@bp.get("/users/<user:user_id>/portrait")
@api("moderator", replies={200: "image/webp"})
def portrait(user_id: int) -> Response:
    """An uploaded portrait, also while its account is suspended."""
    if (image := portraits.image_of(schemas.known(user_id).id)) is None:
        raise NotFound("no-portrait", "This user has no portrait.")
    return schemas.private_image(image)
