from flask import Blueprint, Response, url_for

from follows.accounts import pictures, portraits
from follows.accounts.callers import Caller
from follows.common import clock
from follows.errors import Invalid, NotFound
from follows.graph import editing
from follows.i18n import _
from follows.settings import current_settings
from follows.store import reads
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("portraits", __name__)


@bp.get("/users/<user:user_id>/portrait")
@api("anyone", replies={200: "image/webp"})
def image(user_id: int) -> Response:
    """An uploaded portrait, 256 pixels square."""
    data = portraits.image_of(reads.active_profile(user_id).id)
    if data is None:
        raise NotFound("no-portrait", _("This user has no portrait."))
    response = Response(data, mimetype="image/webp")
    # A new portrait has a new address. One that a moderator has cleared leaves caches in a day.
    response.cache_control.max_age = clock.DAY if "v" in request.args else 0
    response.cache_control.private = current_settings().members_only or None
    response.add_etag()
    response.make_conditional(request.environ)
    return response


@bp.route("/users/<user:user_id>/portrait", methods=["PUT", "POST"])
@api("owner", replies={200: schemas.User}, uploads=("image/png",), form="users.settings")
def upload(caller: Caller, user_id: int) -> Response:
    """Set a portrait.

    The body is a JPEG, PNG, WebP or GIF of up to 20 MB, or a form with it in the field `portrait`.
    """
    if request.mimetype == "multipart/form-data":
        data = request.files["portrait"].read() if "portrait" in request.files else b""
    else:
        data = request.get_data()
    if not data:
        raise Invalid("portrait", "required", _("Choose a picture to upload."))
    user, _job = editing.edit(caller, user_id, editing.Edit(picture=pictures.as_portrait(data)))
    return respond(
        schemas.user(user),
        redirect=url_for("users.settings"),
        message=_("Your portrait has been changed."),
    )


@bp.delete("/users/<user:user_id>/portrait")
@api("owner", replies={204: None})
def remove(caller: Caller, user_id: int) -> Response:
    """Remove a portrait."""
    editing.edit(caller, user_id, editing.Edit(portrait_url=""))
    return respond(
        None,
        status=204,
        redirect=url_for("users.settings"),
        message=_("Your portrait has been removed."),
    )
