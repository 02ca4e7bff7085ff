"""What a moderator does to one user."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct, field

from follows.accounts.callers import Caller
from follows.moderation import actions, sanctions
from follows.web.api.decorator import Content, api
from follows.web.api.schemas import Job
from follows.web.parsing import read_body
from follows.web.responses import respond, way_back
from follows.web.views.admin import access
from follows.web.views.admin.schemas import ManagedUser, Reasoned, respond_with_user

bp = Blueprint("actions", __name__, url_prefix="/users/<user:user_id>")

_USER_OR_JOB: dict[int, Content] = {200: ManagedUser, 202: Job}


class Clearing(Reasoned):
    parts: Annotated[list[actions.Part], Meta(max_length=4)] = field(default_factory=list)


class Note(Struct):
    note: str


@bp.post("/suspension")
@api("moderator-or-service", body=Reasoned, replies=_USER_OR_JOB)
def suspend(user_id: int) -> Response:
    """Suspend an account.

    It is signed out and hidden at once. With over 1,000 follows to set aside, the reply is 202.
    """
    return _impose(access.moderator_or_service(), user_id, "suspend", "Suspended.")


@bp.delete("/suspension")
@api("moderator-or-service", body=Reasoned, replies=_USER_OR_JOB)
def lift_suspension(user_id: int) -> Response:
    """Lift a suspension. The follows that remain come back in their old places."""
    caller = access.moderator_or_service()
    return _impose(caller, user_id, "lift-suspension", "The suspension is lifted.")


@bp.post("/restriction")
@api("moderator", body=Reasoned, replies={200: ManagedUser})
def restrict(user_id: int) -> Response:
    """Restrict an account: its new follows become silent requests, and it is not suggested."""
    return _impose(access.moderator(), user_id, "restrict", "Restricted.")


@bp.delete("/restriction")
@api("moderator", body=Reasoned, replies={200: ManagedUser})
def lift_restriction(user_id: int) -> Response:
    """Lift a restriction. Its waiting requests stay requests."""
    return _impose(access.moderator(), user_id, "lift-restriction", "The restriction is lifted.")


@bp.delete("/follow/<user:followee_id>")
@api("moderator", body=Reasoned, replies={204: None})
def remove_follow(user_id: int, followee_id: int) -> Response:
    """Remove this user's follow of another."""
    actions.remove_follow(access.moderator(), user_id, followee_id, read_body(Reasoned).reason)
    back = way_back(f"/admin/users/{user_id}")
    return respond(None, status=204, redirect=back, message="The follow has been removed.")


@bp.post("/clearing")
@api("moderator", body=Clearing, replies={200: ManagedUser})
def clear_profile(user_id: int) -> Response:
    """Clear an offensive name, handle, bio or portrait."""
    caller, clearing = access.moderator(), read_body(Clearing)
    actions.clear_profile(caller, user_id, clearing.parts, clearing.reason)
    return respond_with_user(user_id, "Cleared.")


@bp.post("/notes")
@api("moderator", body=Note, replies={204: None})
def add_note(user_id: int) -> Response:
    """Leave a note for other moderators. It is an audit entry, so it cannot be edited."""
    actions.add_note(access.moderator(), user_id, read_body(Note).note)
    return respond(None, status=204, redirect=f"/admin/users/{user_id}", message="Noted.")


def _impose(caller: Caller, user_id: int, sanction: sanctions.Sanction, message: str) -> Response:
    job = sanctions.impose(caller, user_id, sanction, read_body(Reasoned).reason)
    return respond_with_user(user_id, message, job)
