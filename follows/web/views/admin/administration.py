"""What only an admin does to one user."""

from flask import Blueprint, Response

from follows.clock import as_datetime
from follows.db.records import Role
from follows.moderation import administration
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.parsing import read_body
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.admin import access
from follows.web.views.admin.schemas import ManagedUser, Reasoned, respond_with_user
from follows.web.views.users import SignInLink

bp = Blueprint("administration", __name__, url_prefix="/users/<user:user_id>")


class RoleGrant(Reasoned):
    role: Role


@bp.put("/role")
@api("admin", body=RoleGrant, replies={200: ManagedUser})
def grant_role(user_id: int) -> Response:
    """Give a user a role. It ends their sessions, links and keys. The last admin must stay."""
    caller, grant = access.admin(), read_body(RoleGrant)
    administration.grant_role(caller, user_id, grant.role, grant.reason)
    return respond_with_user(user_id, "The role has been changed.")


@bp.post("/reset-link")
@api("admin-session", body=Reasoned, replies={201: SignInLink})
def reset_link(user_id: int) -> Response:
    """Issue a link that sets a new password. It works once, within a day."""
    link = administration.reset_link(access.admin_in_person(), user_id, read_body(Reasoned).reason)
    return respond(
        SignInLink(request.site_origin + link.path, as_datetime(link.expires_at)),
        status=201,
        page="admin/reset_link.html",
        context={"user_id": user_id},
    )


@bp.delete("")
@api("admin", body=Reasoned, replies={204: None, 202: schemas.Job})
def delete(user_id: int) -> Response:
    """Delete an account, for good."""
    message = "The account has been deleted."
    if job := administration.delete_account(access.admin(), user_id, read_body(Reasoned).reason):
        return schemas.respond_with_job(job, message)
    return respond(None, status=204, redirect="/admin/users", message=message)
