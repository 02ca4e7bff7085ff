"""What a moderator does to one user."""

from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct, field

from follows.accounts.callers import Caller
from follows.moderation import actions, reasons, sanctions
from follows.moderation.sanctions import Sanction
from follows.store import reads
from follows.web.api.decorator import Content, api
from follows.web.api.schemas import Job
from follows.web.responses import respond
from follows.web.urls import way_back
from follows.web.views.admin.schemas import (
    USER_PAGE,
    ActedOn,
    Reasoned,
    known,
    name_of_part,
    noun_of,
    respond_with_user,
)

bp = Blueprint("actions", __name__, url_prefix="/users/<user:user_id>")

_USER_OR_JOB: dict[int, Content] = {200: ActedOn, 202: Job}
# Each action has a message for when it changes the account, and one for when it does not.
_WORDS: dict[Sanction, tuple[str, str]] = {
    "suspend": ("Suspended.", "is suspended already"),
    "lift-suspension": ("The suspension is lifted.", "is not suspended"),
    "restrict": ("Restricted.", "is restricted already"),
    "lift-restriction": ("The restriction is lifted.", "is not restricted"),
}


class Clearing(Reasoned):
    parts: Annotated[list[actions.Part], Meta(max_length=4)] = field(default_factory=list)


class Note(Struct):
    note: str


@bp.post("/suspension")
@api("moderator-or-service", replies=_USER_OR_JOB, form=USER_PAGE)
def suspend(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Suspend an account.

    It is signed out and hidden at once. With over 1,000 follows to set aside, the reply is 202.
    """
    return _impose(caller, user_id, "suspend", body)


@bp.delete("/suspension")
@api("moderator-or-service", replies=_USER_OR_JOB, form=USER_PAGE)
def lift_suspension(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Lift a suspension. The follows that remain come back in their old places."""
    return _impose(caller, user_id, "lift-suspension", body)


@bp.post("/restriction")
@api("moderator", replies={200: ActedOn}, form=USER_PAGE)
def restrict(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Restrict an account: its new follows become silent requests, and it is not suggested."""
    return _impose(caller, user_id, "restrict", body)


@bp.delete("/restriction")
@api("moderator", replies={200: ActedOn}, form=USER_PAGE)
def lift_restriction(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Lift a restriction. Its waiting requests stay requests."""
    return _impose(caller, user_id, "lift-restriction", body)


@bp.delete("/follow/<user:followee_id>")
@api("moderator", replies={204: None}, form=USER_PAGE)
def remove_follow(caller: Caller, user_id: int, followee_id: int, body: Reasoned) -> Response:
    """Remove this user's follow of another."""
    actions.remove_follow(caller, user_id, followee_id, body.reason)
    back = way_back(url_for(USER_PAGE, user_id=user_id))
    return respond(None, status=204, redirect=back, message="The follow has been removed.")


@bp.post("/clearing")
@api("moderator", replies={200: ActedOn}, form=USER_PAGE, checks={"reason": reasons.required})
def clear_profile(caller: Caller, user_id: int, body: Clearing) -> Response:
    """Clear an offensive name, handle, bio or portrait."""
    cleared = actions.clear_profile(caller, user_id, body.parts, body.reason)
    message = "Nothing changed: there was nothing to clear."
    if cleared:
        *first, last = (name_of_part(part, known(user_id)) for part in cleared)
        message = f"Cleared the {', '.join(first)}{' and ' if first else ''}{last}."
    if "handle" in cleared:
        message += f" The handle is now @{known(user_id).handle}."
    return respond_with_user(user_id, bool(cleared), message)


@bp.post("/notes")
@api("moderator", replies={204: None}, form=USER_PAGE)
def add_note(caller: Caller, user_id: int, body: Note) -> Response:
    """Leave a note for other moderators. It is an audit entry, so it cannot be edited."""
    actions.add_note(caller, user_id, body.note)
    return respond(None, status=204, redirect=url_for(USER_PAGE, user_id=user_id), message="Noted.")


def _impose(caller: Caller, user_id: int, sanction: Sanction, body: Reasoned) -> Response:
    outcome = sanctions.decide(caller, user_id, sanction, body.reason)
    done, already = _WORDS[sanction]
    noun = noun_of(reads.stored_profiles([user_id])[user_id])
    message = done if outcome.changed else f"Nothing changed: this {noun} {already}."
    if outcome.confirmed:
        message += " It now stays so if the bulk action that did it is undone."
    return respond_with_user(user_id, outcome.changed, message, outcome.job)
