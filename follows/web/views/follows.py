from typing import Annotated, Literal

from flask import Blueprint, Response
from msgspec import UNSET, Meta, Struct

from follows.accounts.callers import Actor
from follows.graph import following
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import ExternalIdBeside, UserRef
from follows.web.pages import buttons

bp = Blueprint("follows", __name__)

STATUSES: dict[str, int] = {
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
    follower_external_id: ExternalIdBeside = UNSET
    followee_external_id: ExternalIdBeside = UNSET


class UnfollowQuery(Struct):
    only: (
        Annotated[
            Literal["request"], Meta(description="Withdraws a request, and never ends a follow.")
        ]
        | None
    ) = None


class Followed(Struct):
    following: Annotated[bool, Meta(examples=[True])]
    requested: bool
    follower_id: int
    followee_id: Annotated[int, Meta(examples=[2])]
    follower_external_id: ExternalIdBeside = UNSET
    followee_external_id: ExternalIdBeside = UNSET


@bp.post("/users/<user:user_id>/follow")
@api("user", replies={201: Followed, 200: Followed, 202: Followed}, keyless_in_open_mode=True)
def follow(actor: Actor, body: NewFollow) -> Response:
    """Follow someone.

    201 the first time and 200 on a repeat. To a private account it is 202: a request.
    """
    followee_id = user_ids.resolve(body.followee_id, "followee_id")
    outcome = buttons.as_shown(
        actor, followee_id, lambda: following.follow(actor, followee_id, body.notify)
    )
    status = STATUSES.get(outcome, 200)
    return buttons.respond_with(
        Followed(status != 202, status == 202, actor.id, followee_id), status, followee_id, outcome
    )


@bp.patch("/users/<user:user_id>/follow/<user:followee_id>")
@api("user", replies={200: Bell})
def set_bell(actor: Actor, followee_id: int, body: BellSwitch) -> Response:
    """Turn the bell on a follow on or off.

    It asks the host to tell the follower at once. 404 with the code `not-following` with no follow.
    """
    outcome = buttons.outcome_of(
        lambda: following.set_bell(actor, followee_id, body.notify),
        "bell-on" if body.notify else "bell-off",
        missing="not-following",
    )
    return buttons.respond_with(Bell(body.notify, actor.id, followee_id), 200, followee_id, outcome)


@bp.delete("/users/<user:user_id>/follow/<user:followee_id>")
@api("user", replies={204: None}, keyless_in_open_mode=True)
def unfollow(actor: Actor, followee_id: int, query: UnfollowQuery) -> Response:
    """Unfollow, or withdraw a request.

    404 with the code `not-following` if there was neither, or with `only`, `no-request`.
    """
    verb = following.withdraw if query.only else following.unfollow
    outcome = buttons.outcome_of(
        lambda: buttons.as_shown(actor, followee_id, lambda: verb(actor, followee_id)),
        missing="not-requested" if query.only else "not-following",
    )
    return buttons.respond_with(None, 204, followee_id, outcome)


@bp.delete("/users/<user:user_id>/followers/<user:follower_id>")
@api("user", replies={204: None})
def remove_follower(actor: Actor, follower_id: int) -> Response:
    """Remove a follower, who is not told."""
    outcome = buttons.outcome_of(
        lambda: following.remove_follower(actor, follower_id), missing="not-followed"
    )
    return buttons.respond_with(None, 204, follower_id, outcome)
