from datetime import datetime
from typing import Annotated, cast

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct, field, structs

from follows.accounts import keys, scopes
from follows.accounts.callers import Caller
from follows.accounts.scopes import Scope
from follows.common.clock import as_datetime
from follows.moderation import reasons
from follows.web.api.decorator import api
from follows.web.pages import forms
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.admin.schemas import Reasoned
from follows.web.views.credentials import Key

bp = Blueprint("keys", __name__, url_prefix="/keys")


class NewServiceKey(Reasoned):
    name: str
    scopes: Annotated[list[Scope], Meta(description="With none, the key has all but `staff`.")] = (
        field(default_factory=list)
    )
    external_ids: Annotated[bool, Meta(description="It names users only by `ext:` or `me`.")] = (
        False
    )


class ServiceKey(Key):
    """`last_used_at` can be half a minute behind."""

    scopes: list[Scope]
    external_ids: bool
    last_used_at: datetime | None


class CreatedServiceKey(ServiceKey):
    """`key` is shown this once."""

    key: str


class ServiceKeys(Struct):
    items: list[ServiceKey]


_CHECKS: forms.Checks = {
    "name": keys.checked_name,
    "scopes": lambda _: scopes.stored(cast(list[Scope], request.form.getlist("scopes"))),
    "reason": reasons.required,
}


@bp.get("")
@api("admin", replies={200: ServiceKeys})
def index() -> Response:
    """The service keys."""
    owned = keys.owned_by(None)
    return respond(
        ServiceKeys([_shaped(key) for key in owned]),
        page="admin/keys.html",
        context={"keys": owned},
    )


@bp.post("")
@api("admin-session", replies={201: CreatedServiceKey}, form="admin.keys.index", checks=_CHECKS)
def create(caller: Caller, body: NewServiceKey) -> Response:
    """Make a service key."""
    key, secret = keys.create_service(
        caller.author, body.name, reasons.required(body.reason), body.scopes, body.external_ids
    )
    return respond(
        CreatedServiceKey(**structs.asdict(_shaped(key)), key=secret),
        status=201,
        page="admin/keys.html",
        context=lambda: {"keys": keys.owned_by(None), "secret": secret},
    )


@bp.delete("/<id:key_id>")
@api("admin", replies={204: None}, form="admin.keys.index")
def revoke(caller: Caller, key_id: int, body: Reasoned) -> Response:
    """Revoke a service key, and with it the sessions that came from its links."""
    keys.revoke_service(caller.author, key_id, reasons.required(body.reason))
    return respond(
        None, status=204, redirect=url_for("admin.keys.index"), message="The key has been revoked."
    )


def _shaped(key: keys.Key) -> ServiceKey:
    used = None if key.last_used_at is None else as_datetime(key.last_used_at)
    return ServiceKey(
        key.id, key.name, as_datetime(key.created_at), list(key.scopes), key.external_ids, used
    )
