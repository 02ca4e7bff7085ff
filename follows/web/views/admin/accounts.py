"""Finding users, and all that is known of one."""

from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct, structs

from follows.accounts.callers import Caller
from follows.clock import as_datetime
from follows.db import events
from follows.db.records import Profile, Side, Window
from follows.errors import no_such_user
from follows.graph import lists
from follows.moderation import finder, records, reports
from follows.moderation.signals import board
from follows.store import list_queries, reads
from follows.web.api import paging
from follows.web.api.decorator import api
from follows.web.api.schemas import UserList, user_list
from follows.web.responses import respond
from follows.web.views.admin import schemas

bp = Blueprint("accounts", __name__)


class UsersQuery(finder.Filters, paging.Paged, kw_only=True):
    limit: paging.Limit = schemas.ROWS_ON_A_PAGE
    cursor: paging.Cursor | None = None


class FollowsQuery(schemas.PageQuery, kw_only=True):
    q: Annotated[str, Meta(max_length=200)] = ""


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
        context=lambda: {
            "query": query,
            "given": query.given(),
            "users": found.users,
            "evidence": board.evidence_for([user.id for user in found.users]),
            "signal": None if query.signal is None else board.with_id(query.signal),
        },
    )


@bp.get("/users/<user:user_id>")
@api("moderator", replies={200: Dossier})
def show(caller: Caller, user_id: int) -> Response:
    """One user, with recent follows, reports, earlier actions and notes."""
    user = _known(user_id)
    changes, filed = records.recent_changes(user_id), reports.about(caller, user_id)
    entries, older = records.audit_page(caller, records.AuditFilter(user_id=user_id), None, 20)
    signals = board.evidence_for([user_id]).get(user_id, [])
    result = Dossier(
        **structs.asdict(schemas.managed(user)),
        signals=[why for _, why in signals],
        recent_changes=[Change(*c[1:-1], as_datetime(c.created_at)) for c in changes],
        reports=[schemas.report(report) for report in filed],
        actions=[schemas.audit_entry(entry) for entry in entries],
    )
    named = {
        *(i for change in changes for i in (change.follower_id, change.followee_id)),
        *(report.reporter_id for report in filed),
        *(entry.actor_id for entry in entries if entry.actor_id is not None),
    }
    return respond(
        result,
        page="admin/user.html",
        context=lambda: {
            "user": user,
            "signals": signals,
            "changes": changes,
            "reports": filed,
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
    user = _known(user_id)
    window, words = Window(query.limit, query.position), query.q.strip()
    if words:
        page = lists.filtered(user, side, window, lists.Filter(words))
    else:
        page = list_queries.page(user, side, window)
    return respond(
        user_list(page),
        page="admin/follows.html",
        context={
            "user": user,
            "side": side,
            "page": page,
            "words": words,
        },
    )


def _known(user_id: int) -> Profile:
    user = reads.stored_profile(user_id)
    if user is None or user.status == "deleted":
        raise no_such_user()
    return user
