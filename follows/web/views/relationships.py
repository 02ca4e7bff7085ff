from typing import Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import UNSET, Meta, Struct, UnsetType, defstruct

from follows.accounts.callers import Caller
from follows.errors import Invalid
from follows.graph import relationships
from follows.graph.relations import ONE_SIDED, REQUEST
from follows.graph.ties import State
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.api.schemas import ExternalId, one_of
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("relationships", __name__)

_IN_CONFIDENCE = (*REQUEST.ties, *(relation.ties[0] for relation in ONE_SIDED), "notify")
_BlockedBy = Annotated[
    bool, Meta(description="Only for a service that acts for nobody. Never pass it on to the user.")
]


class IsFollowing(Struct):
    following: bool
    follower_id: int
    followee_id: Annotated[int, Meta(examples=[2])]
    follower_external_id: user_ids.ExternalIdBeside = UNSET
    followee_external_id: user_ids.ExternalIdBeside = UNSET


_RELATIONSHIP_FIELDS: list[Any] = [
    ("id", Annotated[int, Meta(examples=[2])]),
    ("state", Annotated[State, Meta(examples=["none"])]),
    ("following", bool),
    ("followed_by", bool),
    *((tie, bool | UnsetType, UNSET) for tie in _IN_CONFIDENCE),
    ("blocked_by", _BlockedBy | UnsetType, UNSET),
    ("external_id", ExternalId | UnsetType, UNSET),
]
Relationship: Any = defstruct(
    "Relationship",
    _RELATIONSHIP_FIELDS,
    namespace={"__doc__": "Only the user and services are told more than the follows."},
)


class HiddenRelationship(Struct):
    """With someone who is not there, or that the caller may not be told."""

    id: int | str
    visible: Literal[False]


class Relationships(Struct):
    items: list[Annotated[Any, one_of(Relationship, HiddenRelationship)]]


@bp.get("/users/<user:user_id>/is-following/<user:other_id>")
@api("anyone", replies={200: IsFollowing})
def is_following(caller: Caller, user_id: int, other_id: int) -> Response:
    """Whether one user follows another.

    Told to the two, and to whoever may see the lists of either. Otherwise 403.
    """
    *_, following = relationships.is_following(caller, user_id, other_id)
    return respond(IsFollowing(following, user_id, other_id))


@bp.get("/users/<user:user_id>/relationships/<user:other_id>")
@api("anyone", replies={200: Relationship})
def show(caller: Caller, user_id: int, other_id: int) -> Response:
    """How a user stands to another."""
    return respond(_shaped(user_id, relationships.between(caller, user_id, other_id)))


@bp.get("/users/<user:user_id>/relationships")
@api("anyone", replies={200: Relationships})
def index(caller: Caller, user_id: int, query: user_ids.UsersQuery) -> Response:
    """How a user stands to up to 200 others, to draw a page of buttons.

    There is one item for each id, in the order given.
    """
    if (refs := query.refs()) is None:
        raise Invalid("ids", "required", "The field ids is required.")
    ids = user_ids.resolve_all(refs)
    found = relationships.with_each(caller, user_id, ids)
    items = [
        _shaped(user_id, found[i])
        if i in found
        else HiddenRelationship(user_ids.as_given(ref), False)
        for ref, i in zip(refs, ids, strict=True)
    ]
    return respond(Relationships(items))


def _shaped(user_id: int, found: relationships.Relationship) -> Any:
    other, ties = found
    result = Relationship(other.id, ties.state, ties.following, ties.followed_by)
    if request.caller.speaks_for(user_id):
        for name in _IN_CONFIDENCE:
            setattr(result, name, getattr(ties, name))
    if request.caller.service:
        result.blocked_by = ties.blocked_by
    if request.caller.sees_external_ids:
        result.external_id = other.external_id
    return result
