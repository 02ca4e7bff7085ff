"""What several admin routes take or give."""

from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Response, url_for
from msgspec import Meta, Struct, structs

from follows.clock import as_datetime
from follows.db import audit
from follows.db.records import Profile
from follows.moderation import records, reports
from follows.store import reads
from follows.store.jobs import Progress
from follows.web.api import paging, schemas
from follows.web.responses import respond
from follows.web.urls import way_back

ROWS_ON_A_PAGE = 50


class Reasoned(Struct):
    reason: Annotated[
        str, Meta(description="For the audit log. Up to 1,000 characters.", examples=["Spam"])
    ]


class PageQuery(paging.PageQuery, kw_only=True):
    limit: paging.Limit = ROWS_ON_A_PAGE


class ManagedUser(schemas.User, kw_only=True):
    status: Literal["active", "suspended", "deleted"]
    restricted: bool


class AuditEntry(Struct):
    """`actor` names a key or the command line, when no user acted."""

    id: int
    actor_id: int | None
    actor: str
    action: audit.Action
    user_id: int | None
    bulk_id: int | None
    detail: str
    reason: str
    created_at: datetime


class ProfileAsItWas(Struct):
    handle: str
    name: str
    bio: str
    portrait_url: str | None


class Report(Struct):
    id: int
    reporter_id: int
    user_id: int
    category: reports.Category
    comment: str
    status: reports.Status
    created_at: datetime
    profile: ProfileAsItWas


def managed(user: Profile) -> ManagedUser:
    more: dict[str, Any] = {"status": user.status, "restricted": bool(user.restricted)}
    return ManagedUser(**structs.asdict(schemas.user(user)) | more)


def audit_entry(entry: records.Entry) -> AuditEntry:
    return AuditEntry(*entry[:-1], as_datetime(entry.created_at))


def report(filed: reports.Filed) -> Report:
    portrait = url_for("admin.reports.portrait", report_id=filed.id)
    profile = ProfileAsItWas(
        filed.handle, filed.name, filed.bio, portrait if filed.has_portrait else None
    )
    return Report(*filed[:6], as_datetime(filed.created_at), profile)


def respond_with_user(user_id: int, message: str, job: Progress | None = None) -> Response:
    """After an action: the user as they are now, or the job that is still at work."""
    if job:
        return schemas.respond_with_job(job, message)
    user = reads.stored_profiles([user_id])[user_id]
    return respond(
        managed(user),
        redirect=way_back(url_for("admin.accounts.show", user_id=user_id)),
        message=message,
    )
