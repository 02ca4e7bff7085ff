"""How a service hands one of its users over: by a link or a token, and back again."""

from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts import delegation, sessions
from follows.accounts.callers import Actor, Caller
from follows.clock import as_datetime
from follows.web.api.decorator import api
from follows.web.responses import respond

bp = Blueprint("delegation", __name__, url_prefix="/users/<user:user_id>")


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
    message = "You have signed out everywhere."
    return respond(None, status=204, redirect=url_for("home.index"), message=message)
