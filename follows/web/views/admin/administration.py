"""What only an admin does to one user."""

from flask import Blueprint, Response, url_for

from follows.accounts.callers import Caller
from follows.db.records import Role
from follows.moderation import administration
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.views.admin.schemas import (
    USER_PAGE,
    ActedOn,
    Reasoned,
    known,
    noun_of,
    respond_with_user,
)

bp = Blueprint("administration", __name__, url_prefix="/users/<user:user_id>")


class RoleGrant(Reasoned):
    role: Role


@bp.put("/role")
@api("admin", replies={200: ActedOn}, form=USER_PAGE)
def grant_role(caller: Caller, user_id: int, body: RoleGrant) -> Response:
    """Give a user a role. It ends their sessions, links and keys. The last admin must stay."""
    changed = administration.grant_role(caller, user_id, body.role, body.reason)
    message = (
        f"The role is now {body.role}."
        if changed
        else f"Nothing changed: the role is {body.role} already."
    )
    return respond_with_user(user_id, changed, message)


@bp.post("/reset-link")
@api("admin-session", replies={201: schemas.SignInLink}, form=USER_PAGE)
def reset_link(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Issue a link that sets a new password. It works once, within a day, and ends earlier ones."""
    link = administration.reset_link(caller, user_id, body.reason)
    return respond(
        schemas.sign_in_link(link),
        status=201,
        page="admin/reset_link.html",
        context={"user_id": user_id, "onward": url_for(USER_PAGE, user_id=user_id)},
    )


@bp.delete("")
@api("admin", replies={204: None, 202: schemas.Job}, form=USER_PAGE)
def delete(caller: Caller, user_id: int, body: Reasoned) -> Response:
    """Delete an account, for good."""
    message = f"The {noun_of(known(user_id))} has been deleted."
    if job := administration.delete_account(caller, user_id, body.reason):
        return schemas.respond_with_job(job, message)
    return respond(None, status=204, redirect=url_for("admin.accounts.index"), message=message)
