from flask import Blueprint, Response, url_for

from follows.accounts import keys
from follows.accounts.callers import Caller
from follows.clock import as_datetime
from follows.moderation import reasons
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.web.views.admin.schemas import Reasoned
from follows.web.views.credentials import CreatedKey, Keys, listed

bp = Blueprint("keys", __name__, url_prefix="/keys")


class NewServiceKey(Reasoned):
    name: str


@bp.get("")
@api("admin", replies={200: Keys})
def index() -> Response:
    """The service keys."""
    owned = keys.owned_by(None)
    return respond(listed(owned), page="admin/keys.html", context={"keys": owned})


@bp.post("")
@api("admin-session", replies={201: CreatedKey}, form="admin.keys.index")
def create(caller: Caller, body: NewServiceKey) -> Response:
    """Make a service key."""
    key, secret = keys.create_service(caller.author, body.name, reasons.required(body.reason))
    return respond(
        CreatedKey(key.id, key.name, as_datetime(key.created_at), secret),
        status=201,
        page="admin/keys.html",
        context=lambda: {"keys": keys.owned_by(None), "secret": secret},
    )


@bp.delete("/<id:key_id>")
@api("admin", replies={204: None})
def revoke(caller: Caller, key_id: int, body: Reasoned) -> Response:
    """Revoke a service key, and with it the sessions that came from its links."""
    keys.revoke_service(caller.author, key_id, reasons.required(body.reason))
    return respond(
        None, status=204, redirect=url_for("admin.keys.index"), message="The key has been revoked."
    )
