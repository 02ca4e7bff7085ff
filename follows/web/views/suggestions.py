from typing import Annotated

from flask import Blueprint, Response, url_for
from itsdangerous import BadData, URLSafeSerializer
from msgspec import Meta, Struct, structs

from follows.accounts.callers import Actor
from follows.db.records import PERSON
from follows.graph import dismissals, suggestions
from follows.store import reads
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery, wrong_cursor
from follows.web.auth import cookies
from follows.web.pages import buttons, context, news
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import way_back

bp = Blueprint("suggestions", __name__)


class SuggestionsQuery(ListQuery, kw_only=True):
    kind: schemas.Kind = PERSON
    limit: Annotated[int, Meta(ge=1, le=suggestions.MOST)] | None = None
    cursor: (
        Annotated[str, Meta(max_length=2000, description="The `next_cursor` of the page before.")]
        | None
    ) = None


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
    if query.cursor and query.page is None and query.offset is None:
        before, rest = _read_cursor(actor, query.cursor)
        found = suggestions.for_user(actor, kind=query.kind, among=rest)
    else:
        offset = structs.replace(query, cursor=query.cursor and "0").window().offset
        everyone = suggestions.for_user(actor, kind=query.kind)
        before, found = len(everyone[:offset]), everyone[offset:]
    shown, rest = found[: query.size], [later.user.id for later in found[query.size :]]
    cursor = _signer(actor).dumps([before + len(shown), rest]) if rest else None
    return respond(
        Suggestions([_shaped(suggestion) for suggestion in shown], before + len(found), cursor),
        page="suggestions/index.html",
        partial="suggestions/_rows.html" if query.cursor else "",
        context=lambda: {"suggestions": context.suggested(shown), "kind": query.kind},
    )


@bp.delete("/users/<user:user_id>/suggestions/<user:other_id>")
@api("user", replies={204: None})
def dismiss(actor: Actor, other_id: int) -> Response:
    """Do not suggest this person again. To unfollow someone does the same."""

    def verb() -> str:
        suggestions.dismiss(actor, other_id)
        return "dismissed"

    outcome = buttons.as_shown(actor, other_id, verb)
    undo = url_for(".restore", user_id=actor.id, other_id=other_id)
    return _changed(other_id, outcome, undo if outcome == "dismissed" else "")


@bp.put("/users/<user:user_id>/suggestions/<user:other_id>")
@api("user", replies={204: None})
def restore(actor: Actor, other_id: int) -> Response:
    """Undo a dismissal."""
    dismissals.undo(actor, other_id)
    return _changed(other_id, "undismissed")


def _changed(other_id: int, outcome: str, undo: str = "") -> Response:
    other = reads.active_profile(other_id)
    return respond(
        None,
        status=204,
        redirect=way_back(),
        message=news.of(outcome, other),
        undo=undo,
        partial="suggestions/_changed.html",
        context=lambda: {"row": context.rows([other])[0], "undo": undo},
    )


def _read_cursor(actor: Actor, cursor: str) -> tuple[int, list[int]]:
    """Gives how many were shown, and who is left. A position would shift with each follow."""
    try:
        before, rest = _signer(actor).loads(cursor)
    except BadData:
        raise wrong_cursor() from None
    return before, rest


def _signer(actor: Actor) -> URLSafeSerializer:
    """Cursors are signed, or a forged one would tell whether anyone is fit to be suggested."""
    return cookies.signer(f"suggestions for {actor.id}")


def _shaped(suggestion: suggestions.Suggestion) -> SuggestedUser:
    service = request.caller.sees_external_ids
    return schemas.person(
        SuggestedUser,
        suggestion.user,
        service,
        reason=suggestion.reason,
        followed_by=[schemas.person(schemas.Person, user, service) for user in suggestion.via],
        followed_by_count=suggestion.via_count,
        followers_count=suggestion.user.followers_count,
    )
