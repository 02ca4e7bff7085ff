"""What several admin routes take or give."""

from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Response, url_for
from msgspec import Meta, Struct, structs

from follows.accounts import things
from follows.common.clock import as_datetime
from follows.db import audit
from follows.db.records import Profile
from follows.errors import no_such_user
from follows.moderation import bulk_outcomes, records, reports
from follows.store import reads
from follows.store.jobs import Progress
from follows.web.api import paging, schemas
from follows.web.responses import respond
from follows.web.urls import way_back

ROWS_ON_A_PAGE = 50
# The page that shows a refused form about one user again.
USER_PAGE = "admin.accounts.show"


Reason = Annotated[
    str, Meta(description="For the audit log. Up to 1,000 characters.", examples=["Spam"])
]


class Reasoned(Struct):
    reason: Reason


class PageQuery(paging.PageQuery, kw_only=True):
    limit: paging.Limit = ROWS_ON_A_PAGE


class ManagedUser(schemas.User, kw_only=True):
    status: Literal["active", "suspended", "deleted"]
    restricted: bool


class ActedOn(ManagedUser, kw_only=True):
    """The user after an action. `changed` is false if they were that way already."""

    changed: bool


class AuditEntry(Struct):
    """`actor` names a key or the command line, when no user acted.

    A removed follow has a `followee_id`, and a bulk action or its undo has a `tally`.
    """

    id: int
    actor_id: int | None
    actor: str
    action: audit.Action
    user_id: int | None
    bulk_id: int | None
    detail: str
    reason: str
    created_at: datetime
    followee_id: int | None
    tally: bulk_outcomes.Tally | None


class ProfileAsItWas(Struct):
    handle: str
    name: str
    bio: str
    portrait_url: str | None


class Report(Struct):
    id: int
    reporter_id: Annotated[int | None, Meta(description="Null in a report about the caller.")]
    user_id: int
    category: reports.Category
    comment: str
    status: reports.Status
    created_at: datetime
    profile: ProfileAsItWas


def noun_of(user: Profile) -> str:
    """What a sentence calls a user: an account, or for a thing its kind, such as a book club."""
    return "account" if user.is_person else things.name_of_kind(user.kind)


def name_of_part(part: str, user: Profile) -> str:
    """A thing has a description and a picture, where a person has a bio and a portrait."""
    return part if user.is_person else things.in_words([part])


def managed(user: Profile) -> ManagedUser:
    more: dict[str, Any] = {"status": user.status, "restricted": bool(user.restricted)}
    if user.portrait_version and not user.active:
        more["portrait_url"] = url_for("admin.accounts.portrait", user_id=user.id)
    return ManagedUser(**structs.asdict(schemas.user(user)) | more)


def acted_on(user: Profile, changed: bool) -> ActedOn:
    return ActedOn(**structs.asdict(managed(user)), changed=changed)


def known(user_id: int) -> Profile:
    """Gives a user who is active or suspended, and refuses any other id."""
    user = reads.stored_profile(user_id)
    if user is None or user.status == "deleted":
        raise no_such_user()
    return user


def audit_entry(tallied: records.Tallied) -> AuditEntry:
    entry = tallied.entry
    when = as_datetime(entry.created_at)
    return AuditEntry(*entry[:-1], when, entry.followee_id, tallied.tally)


def named_in(entries: list[records.Tallied]) -> list[int]:
    return [user_id for entry, _ in entries for user_id in entry.named_ids]


def report(filed: reports.Filed) -> Report:
    portrait = url_for("admin.reports.portrait", report_id=filed.id)
    profile = ProfileAsItWas(
        filed.handle, filed.name, filed.bio, portrait if filed.has_portrait else None
    )
    return Report(*filed[:6], as_datetime(filed.created_at), profile)


def private_image(image: bytes) -> Response:
    return Response(image, mimetype="image/webp", headers={"Cache-Control": "private, no-cache"})


def respond_with_user(
    user_id: int, changed: bool, message: str, job: Progress | None = None
) -> Response:
    """After an action: the user as they are now, or the job that is still at work."""
    if job:
        return schemas.respond_with_job(job, message)
    user = reads.stored_profiles([user_id])[user_id]
    return respond(
        acted_on(user, changed),
        redirect=way_back(url_for(USER_PAGE, user_id=user_id)),
        message=message,
    )
