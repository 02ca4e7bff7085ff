from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Actor
from follows.graph import batches, following
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef
from follows.web.pages import buttons

bp = Blueprint("follows", __name__)

STATUSES: dict[batches.Outcome, int] = {
    "followed": 201,
    "already-following": 200,
    "requested": 202,
    "already-requested": 202,
    "unfollowed": 204,
    "withdrawn": 204,
    "removed": 204,
}


class NewFollow(Struct):
    followee_id: UserRef
    notify: Annotated[bool, Meta(description="The bell. Left out, it stays as it is.")] | None = (
        None
    )


class BellSwitch(Struct):
    notify: Annotated[bool, Meta(examples=[True])]


class Bell(BellSwitch):
    follower_id: int
    followee_id: Annotated[int, Meta(examples=[2])]


class Followed(Struct):
    following: Annotated[bool, Meta(examples=[True])]
    requested: bool
    follower_id: int
    followee_id: Annotated[int, Meta(examples=[2])]


@bp.post("/users/<user:user_id>/follow")
@api("user", replies={201: Followed, 200: Followed, 202: Followed}, open_api=True)
def follow(actor: Actor, body: NewFollow) -> Response:
    """Follow someone.

    201 the first time and 200 on a repeat. To a private account it is 202: a request.
    """
    followee_id = user_ids.resolve(body.followee_id)
    status = STATUSES[following.follow(actor, followee_id, body.notify)]
    return buttons.respond_with(
        Followed(status != 202, status == 202, actor.id, followee_id), status, followee_id
    )


@bp.patch("/users/<user:user_id>/follow/<user:followee_id>")
@api("user", replies={200: Bell})
def set_bell(actor: Actor, followee_id: int, body: BellSwitch) -> Response:
    """Turn the bell on a follow on or off.

    It asks the host to tell the follower at once. 404 with the code `not-following` with no follow.
    """
    following.set_bell(actor, followee_id, body.notify)
    news = "You will hear at once from {name}." if body.notify else "The bell for {name} is off."
    return buttons.respond_with(Bell(body.notify, actor.id, followee_id), 200, followee_id, news)


@bp.delete("/users/<user:user_id>/follow/<user:followee_id>")
@api("user", replies={204: None}, open_api=True)
def unfollow(actor: Actor, followee_id: int) -> Response:
    """Unfollow, or withdraw a request.

    404 with the code `not-following` if there was neither.
    """
    news = ""
    with buttons.done_already("not-following"):
        if following.unfollow(actor, followee_id) == "withdrawn":
            news = "You withdrew your request to {name}."
    return buttons.respond_with(None, 204, followee_id, news)


@bp.delete("/users/<user:user_id>/followers/<user:follower_id>")
@api("user", replies={204: None})
def remove_follower(actor: Actor, follower_id: int) -> Response:
    """Remove a follower, who is not told."""
    with buttons.done_already("not-following"):
        following.remove_follower(actor, follower_id)
    return buttons.respond_with(None, 204, follower_id, "{name} no longer follows you.")
