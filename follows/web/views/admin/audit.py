from datetime import date
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Caller
from follows.db import audit
from follows.moderation import finder, records
from follows.store import reads
from follows.web.api import paging
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.views.admin import schemas

bp = Blueprint("audit", __name__)

Someone = Annotated[
    str, Meta(max_length=200, description="An id, a handle or a profile's address.")
]


class AuditQuery(schemas.PageQuery, kw_only=True):
    action: audit.Action | None = None
    actor: Someone = ""
    user: Someone = ""
    since: date | None = None
    until: date | None = None


class AuditLog(Struct):
    items: list[schemas.AuditEntry]
    next_cursor: str | None


@bp.get("/audit")
@api("moderator", replies={200: AuditLog})
def index(caller: Caller, query: AuditQuery) -> Response:
    """Who did what to whom, why and when, newest first. Dates are in UTC, and inclusive."""
    only = records.AuditFilter(
        action=query.action,
        actor_id=finder.named(query.actor),
        user_id=finder.named(query.user),
        since=query.since,
        until=query.until,
    )
    entries, cursor = records.audit_page(caller, only, query.position, query.limit)
    return respond(
        AuditLog([schemas.audit_entry(entry) for entry in entries], paging.as_cursor(cursor)),
        page="admin/audit.html",
        context=lambda: {
            "query": query,
            "entries": entries,
            "nobody": [typed for typed in (query.actor, query.user) if finder.names_nobody(typed)],
            "filtered": only != records.AuditFilter(),
            "people": reads.stored_profiles(schemas.named_in(entries)),
        },
    )
