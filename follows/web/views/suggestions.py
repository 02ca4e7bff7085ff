from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts.callers import Actor
from follows.db.records import PERSON
from follows.graph import suggestions
from follows.web.api import paging, schemas
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.pages import context
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import way_back

bp = Blueprint("suggestions", __name__)


class SuggestionsQuery(ListQuery, kw_only=True):
    kind: schemas.Kind = PERSON


class SuggestedUser(schemas.Person, kw_only=True):
    """`followed_by` names up to two of the people one follows who follow this user."""

    reason: suggestions.Reason
    followed_by: list[schemas.Person]
    followed_by_count: Annotated[int, Meta(description="Among the follows that were looked at.")]
    followers_count: int


class Suggestions(Struct):
    items: list[SuggestedUser]
    count: int
    next_cursor: str | None


@bp.get("/users/<user:user_id>/suggestions")
@api("user", replies={200: Suggestions})
def index(actor: Actor, query: SuggestionsQuery) -> Response:
    """Up to 50 people or things to follow, best first, each with its reason."""
    found, window = suggestions.for_user(actor, kind=query.kind), query.window()
    start = window.cursor or window.offset
    end = start + window.limit
    shown, cursor = found[start:end], end if found[end:] else None
    return respond(
        Suggestions(
            [_shaped(suggestion) for suggestion in shown], len(found), paging.as_cursor(cursor)
        ),
        page="suggestions/index.html",
        partial="suggestions/_rows.html" if query.cursor else "",
        context=lambda: {"suggestions": context.suggested(shown)},
    )


@bp.delete("/users/<user:user_id>/suggestions/<user:other_id>")
@api("user", replies={204: None})
def dismiss(actor: Actor, other_id: int) -> Response:
    """Never suggest this person again."""
    suggestions.dismiss(actor, other_id)
    return respond(
        None,
        status=204,
        redirect=way_back(),
        message="That account will not be suggested again.",
        partial="suggestions/_dismissed.html",
        context={"other_id": other_id},
    )


def _shaped(suggestion: suggestions.Suggestion) -> SuggestedUser:
    service = request.caller.service
    return schemas.person(
        SuggestedUser,
        suggestion.user,
        service,
        reason=suggestion.reason,
        followed_by=[schemas.person(schemas.Person, user, service) for user in suggestion.via],
        followed_by_count=suggestion.via_count,
        followers_count=suggestion.user.followers_count,
    )
