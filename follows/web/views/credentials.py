"""The password, the recovery code and personal keys."""

from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts import callers, credentials, keys
from follows.clock import as_datetime
from follows.web.api.decorator import api
from follows.web.pages.forms import form_of
from follows.web.parsing import read_body
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("credentials", __name__)


class Account(Struct):
    has_password: bool
    may_set_credentials: bool


class PasswordChange(Struct):
    new_password: str
    current_password: str = ""


class Confirmation(Struct):
    password: str = ""


class RecoveryCode(Struct):
    recovery_code: str


class NewKey(Struct):
    name: Annotated[str, Meta(examples=["My script"])]


class Key(Struct):
    id: int
    name: str
    created_at: datetime


class CreatedKey(Key):
    """`key` is shown this once."""

    key: str


class Keys(Struct):
    items: list[Key]


def listed(owned: list[keys.Key]) -> Keys:
    return Keys([Key(key.id, key.name, as_datetime(key.created_at)) for key in owned])


@bp.get("/settings/account")
@api("user", replies={200: Account})
def account() -> Response:
    """Whether the caller has a password, and may set one."""
    user = callers.require_user(request.caller)
    return respond(
        Account(bool(user.has_password), request.caller.may_set_credentials),
        page="settings/account.html",
    )


@bp.post("/settings/password")
@api("session", body=PasswordChange, replies={204: None})
@form_of("credentials.account")
def change_password() -> Response:
    """Change the password. It ends every other session."""
    callers.require_own_session(request.caller)
    form = read_body(PasswordChange)
    credentials.change_password(request.caller, form.current_password, form.new_password)
    message = "Your password has been changed, and your other sessions have ended."
    return respond(None, status=204, redirect="/settings/account", message=message)


@bp.post("/settings/recovery-code")
@api("session", body=Confirmation, replies={201: RecoveryCode})
@form_of("credentials.account")
def replace_recovery_code() -> Response:
    """Make a new recovery code. The old one stops working."""
    callers.require_own_session(request.caller)
    code = credentials.replace_recovery_code(request.caller, read_body(Confirmation).password)
    return respond(
        RecoveryCode(code),
        status=201,
        page="sessions/recovery_code.html",
        context={"onward": "/settings/account"},
    )


@bp.get("/settings/keys")
@api("user", replies={200: Keys})
def list_keys() -> Response:
    """The caller's personal keys."""
    owned = keys.owned_by(callers.require_user(request.caller).id)
    return respond(listed(owned), page="settings/keys.html", context={"keys": owned})


@bp.post("/settings/keys")
@api("session", body=NewKey, replies={201: CreatedKey})
@form_of("credentials.list_keys")
def create_key() -> Response:
    """Make a personal key."""
    user = callers.require_own_session(request.caller)
    key, secret = keys.create_personal(user.id, read_body(NewKey).name)
    return respond(
        CreatedKey(key.id, key.name, as_datetime(key.created_at), secret),
        status=201,
        page="settings/keys.html",
        context=lambda: {"keys": keys.owned_by(user.id), "secret": secret},
    )


@bp.delete("/settings/keys/<id:key_id>")
@api("user", replies={204: None})
def revoke_key(key_id: int) -> Response:
    """Revoke one of the caller's keys."""
    keys.revoke_personal(callers.require_user(request.caller).id, key_id)
    return respond(None, status=204, redirect="/settings/keys", message="The key has been revoked.")
