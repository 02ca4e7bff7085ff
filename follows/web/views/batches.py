from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Actor
from follows.errors import Invalid, Problem
from follows.graph import batches
from follows.i18n import _, ngettext
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef
from follows.web.errors import status_of
from follows.web.parsing import json_body
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.follows import STATUSES

bp = Blueprint("batches", __name__)

Many = Annotated[list[UserRef], Meta(max_length=batches.LARGEST)]


class FollowBatch(Struct):
    follow: Many = []
    unfollow: Many = []


class FollowerBatch(Struct):
    remove: Many


class BatchItem(Struct):
    """`id` is as it was given. `status` and `code` are what a single call would have got."""

    id: int | str
    action: batches.Action
    status: Annotated[int, Meta(examples=[201])]
    code: Annotated[str, Meta(examples=["followed"])]


class BatchResult(Struct):
    items: list[BatchItem]


@bp.post("/users/<user:user_id>/follow/batch")
@api("user", replies={200: BatchResult})
def follow_many(actor: Actor, body: FollowBatch) -> Response:
    """Follow and unfollow up to 1,000.

    They are applied and answered in the order given. It is not atomic.
    """
    steps: list[tuple[batches.Action, int | str]] = [("follow", ref) for ref in body.follow]
    steps += [("unfollow", ref) for ref in body.unfollow]
    if len(steps) > batches.LARGEST:
        raise Invalid(
            "follow", "too-many", _("A batch can have {most} ids in all.", most=batches.LARGEST)
        )
    if body.follow and body.unfollow:
        given = list(request.form or json_body())
        steps.sort(key=lambda step: given.index(step[0]))
    result = _apply(actor, steps)
    done = sum(item.status < 300 for item in result.items)
    message = ngettext(
        "Made {done} of {count} change.", "Made {done} of {count} changes.", len(steps), done=done
    )
    return respond(result, message=message)


@bp.post("/users/<user:user_id>/followers/batch")
@api("user", replies={200: BatchResult})
def remove_followers(actor: Actor, body: FollowerBatch) -> Response:
    """Remove up to 1,000 followers."""
    if not body.remove:
        return respond(BatchResult([]), message=_("Nobody was selected, so nobody was removed."))
    result = _apply(actor, [("remove", ref) for ref in body.remove])
    removed = sum(item.status == 204 for item in result.items)
    sentences = [ngettext("Removed {count} follower.", "Removed {count} followers.", removed)]
    if failed := sum(item.status not in (204, 404) for item in result.items):
        sentences.append(_("{number} could not be removed just now.", number=failed))
    if gone := sum(item.status == 404 for item in result.items):
        sentences.append(_("{number} had already stopped following you.", number=gone))
    return respond(result, message=" ".join(sentences))


def _apply(actor: Actor, given: list[tuple[batches.Action, int | str]]) -> BatchResult:
    ids = user_ids.resolve_all([ref for _, ref in given])
    steps = [batches.Step(action, user_id) for (action, _), user_id in zip(given, ids, strict=True)]
    actions: dict[int | str, batches.Action] = {}
    for (action, ref), user_id in zip(given, ids, strict=True):
        named = user_ids.as_given(ref) if user_id == user_ids.NOBODY else user_id
        if actions.setdefault(named, action) != action:
            raise Invalid("unfollow", "in-both-lists", "An id cannot be in both lists.")
    items = [
        BatchItem(user_ids.as_given(ref), action, *_status_and_code(outcome))
        for (action, ref), outcome in zip(given, batches.apply(actor, steps), strict=True)
    ]
    return BatchResult(items)


def _status_and_code(outcome: batches.Outcome | Problem) -> tuple[int, str]:
    if isinstance(outcome, Problem):
        return status_of(outcome), outcome.code
    return STATUSES[outcome], outcome
