"""The password, the recovery code and personal keys."""

from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts import credentials, keys
from follows.accounts.callers import Caller
from follows.common.clock import as_datetime
from follows.db.records import Profile
from follows.i18n import _
from follows.web.api.decorator import api
from follows.web.pages import field_checks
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
@api("signed-in", replies={200: Account})
def account(caller: Caller, me: Profile) -> Response:
    """Whether the caller has a password, and may set one."""
    return respond(
        Account(bool(me.has_password), caller.may_set_credentials),
        page="settings/account.html",
    )


@bp.post("/settings/password")
@api("session", replies={204: None}, form="credentials.account", checks=field_checks.NEW_PASSWORD)
def change_password(caller: Caller, body: PasswordChange) -> Response:
    """Change the password. It ends every other session."""
    credentials.change_password(caller, body.current_password, body.new_password)
    message = _("Your password has been changed, and your other sessions have ended.")
    return respond(None, status=204, redirect=url_for("credentials.account"), message=message)


@bp.post("/settings/recovery-code")
@api("session", replies={201: RecoveryCode}, form="credentials.account")
def replace_recovery_code(caller: Caller, body: Confirmation) -> Response:
    """Make a new recovery code. The old one stops working."""
    code = credentials.replace_recovery_code(caller, body.password)
    return respond(
        RecoveryCode(code),
        status=201,
        page="sessions/recovery_code.html",
        context={"onward": url_for("credentials.account")},
    )


@bp.get("/settings/keys")
@api("signed-in", replies={200: Keys})
def list_keys(me: Profile) -> Response:
    """The caller's personal keys."""
    owned = keys.owned_by(me.id)
    return respond(listed(owned), page="settings/keys.html", context={"keys": owned})


@bp.post("/settings/keys")
@api("session", replies={201: CreatedKey}, form="credentials.list_keys")
def create_key(me: Profile, body: NewKey) -> Response:
    """Make a personal key."""
    key, secret = keys.create_personal(me.id, body.name)
    return respond(
        CreatedKey(key.id, key.name, as_datetime(key.created_at), secret),
        status=201,
        page="settings/keys.html",
        context=lambda: {"keys": keys.owned_by(me.id), "secret": secret},
    )


@bp.delete("/settings/keys/<id:key_id>")
@api("signed-in", replies={204: None}, form="credentials.list_keys")
def revoke_key(me: Profile, key_id: int) -> Response:
    """Revoke one of the caller's keys."""
    keys.revoke_personal(me.id, key_id)
    return respond(
        None,
        status=204,
        redirect=url_for("credentials.list_keys"),
        message=_("The key has been revoked."),
    )
