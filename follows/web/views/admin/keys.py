from flask import Blueprint, Response

from follows.accounts import keys
from follows.clock import as_datetime
from follows.moderation import reasons
from follows.web.api.decorator import api
from follows.web.pages.forms import form_of
from follows.web.parsing import read_body
from follows.web.responses import respond
from follows.web.views.admin import access
from follows.web.views.admin.schemas import Reasoned
from follows.web.views.credentials import CreatedKey, Keys, listed

bp = Blueprint("keys", __name__, url_prefix="/keys")


class NewServiceKey(Reasoned):
    name: str


@bp.get("")
@api("admin", replies={200: Keys})
def index() -> Response:
    """The service keys."""
    access.admin()
    owned = keys.owned_by(None)
    return respond(listed(owned), page="admin/keys.html", context={"keys": owned})


@bp.post("")
@api("admin-session", body=NewServiceKey, replies={201: CreatedKey})
@form_of("admin.keys.index")
def create() -> Response:
    """Make a service key."""
    caller, new = access.admin_in_person(), read_body(NewServiceKey)
    key, secret = keys.create_service(caller.author, new.name, reasons.required(new.reason))
    return respond(
        CreatedKey(key.id, key.name, as_datetime(key.created_at), secret),
        status=201,
        page="admin/keys.html",
        context=lambda: {"keys": keys.owned_by(None), "secret": secret},
    )


@bp.delete("/<id:key_id>")
@api("admin", body=Reasoned, replies={204: None})
def revoke(key_id: int) -> Response:
    """Revoke a service key, and with it the sessions that came from its links."""
    author = access.admin().author
    keys.revoke_service(author, key_id, reasons.required(read_body(Reasoned).reason))
    return respond(None, status=204, redirect="/admin/keys", message="The key has been revoked.")
