from flask import Blueprint, Response

from follows import clock
from follows.accounts import callers, portraits
from follows.errors import Invalid, NotFound
from follows.store import reads
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.pages.forms import form_of
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("portraits", __name__)


@bp.get("/users/<user:user_id>/portrait")
@api("anyone", replies={200: "image/webp"})
def image(user_id: int) -> Response:
    """An uploaded portrait, 256 pixels square."""
    data = portraits.image_of(reads.active_profile(user_id).id)
    if data is None:
        raise NotFound("no-portrait", "This user has no portrait.")
    response = Response(data, mimetype="image/webp")
    # A new portrait has a new address. One that a moderator has cleared leaves caches in a day.
    response.cache_control.max_age = clock.DAY if "v" in request.args else 0
    response.add_etag()
    response.make_conditional(request.environ)
    return response


@bp.route("/users/<user:user_id>/portrait", methods=["PUT", "POST"])
@api("user", body="image/png", replies={200: schemas.User})
@form_of("users.settings")
def upload(user_id: int) -> Response:
    """Set a portrait.

    The body is a JPEG, PNG, WebP or GIF of up to 5 MB, or a form with it in the field `portrait`.
    """
    callers.require_credentials(request.caller)
    callers.require_account_control(request.caller, reads.active_profile(user_id))
    if request.mimetype == "multipart/form-data":
        data = request.files["portrait"].read() if "portrait" in request.files else b""
    else:
        data = request.get_data()
    if not data:
        raise Invalid("portrait", "required", "Choose a picture to upload.")
    user = portraits.upload(request.caller, user_id, data)
    return respond(
        schemas.user(user), redirect="/settings", message="Your portrait has been changed."
    )


@bp.delete("/users/<user:user_id>/portrait")
@api("user", replies={204: None})
def remove(user_id: int) -> Response:
    """Remove a portrait."""
    callers.require_credentials(request.caller)
    portraits.remove(request.caller, user_id)
    return respond(
        None, status=204, redirect="/settings", message="Your portrait has been removed."
    )
