"""How a service hands one of its users over: by a link or a token, and back again."""

from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts import delegation, links, sessions
from follows.accounts.callers import Actor, Caller
from follows.common.clock import as_datetime
from follows.errors import Invalid
from follows.i18n import _
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.auth import host
from follows.web.responses import respond
from follows.web.urls import local_path

bp = Blueprint("delegation", __name__, url_prefix="/users/<user:user_id>")


class HandOver(Struct):
    state: (
        Annotated[str, Meta(max_length=8000, description="As it came to FOLLOWS_SIGN_IN_URL.")]
        | None
    ) = None
    next: Annotated[str, Meta(description="A path to go to.", examples=["/settings"])] | None = None


class NewToken(Struct):
    expires_in: Annotated[
        int,
        Meta(
            ge=delegation.SHORTEST_SECONDS,
            le=delegation.LONGEST_SECONDS,
            description="In seconds.",
            examples=[3600],
        ),
    ] = 3600


class Token(Struct):
    token: str
    expires_at: datetime


@bp.post("/sign-in-link")
@api("service", replies={201: schemas.SignInLink})
def sign_in_link(caller: Caller, user_id: int, body: HandOver) -> Response:
    """Hand a user over to this site.

    The link works once, within 10 minutes. In the browser that began with `state` it signs in at
    once, and goes on with what the user was doing. In any other it asks first. With
    FOLLOWS_SIGN_IN_URL, the session lasts an hour, and is then renewed through that address.
    """
    if body.next and not local_path(body.next, ""):
        raise Invalid("next", "invalid", "next must be a path on this host, such as /posts/1.")
    link = schemas.sign_in_link(links.for_service(caller, user_id))
    query = {"state": body.state, "next": body.next or host.onward_of(body.state or "")}
    if given := {name: value for name, value in query.items() if value}:
        link.url += f"?{urlencode(given, errors='replace')}"
    return respond(link, status=201)


@bp.post("/tokens")
@api("service", replies={201: Token})
def make_token(caller: Caller, user_id: int, body: NewToken) -> Response:
    """Make a token for a user's browser or phone.

    It is sent as a bearer key. It reads what the user may, changes their relationships and files
    their reports. It has no role, and ends with the key that made it, which needs `graph` too.
    """
    token = delegation.make_token(caller, user_id, body.expires_in)
    return respond(Token(token.secret, as_datetime(token.expires_at)), status=201)


@bp.delete("/sessions")
@api("user", replies={204: None}, scope="users")
def end_sessions(actor: Actor) -> Response:
    """Sign a user out everywhere. Their tokens and unused links end too."""
    sessions.end_everywhere(actor.id)
    message = _("You have signed out everywhere.")
    return respond(None, status=204, redirect=url_for("home.index"), message=message)
