from typing import Annotated, Literal

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Meta, Struct, UnsetType

from follows.accounts.callers import Actor, Caller
from follows.db.records import Side
from follows.errors import Forbidden
from follows.graph import lists, visibility
from follows.graph.audiences import Audience
from follows.store import reads
from follows.web.api import paging, schemas
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.pages import context
from follows.web.request import request
from follows.web.responses import html_response, redirect_to, respond

bp = Blueprint("lists", __name__)

MOST_IDS = 10_000


class FilteredListQuery(ListQuery, kw_only=True):
    q: Annotated[
        str,
        Meta(max_length=200, description="Searches one's own list."),
    ] = ""
    only: (
        Annotated[Literal["one-way"], Meta(description="Leaves the mutuals out of one's own list.")]
        | None
    ) = None
    kind: schemas.Kind | None = None


class IdsQuery(ListQuery, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MOST_IDS)] = MOST_IDS
    kind: schemas.Kind | None = None
    notify: Annotated[
        bool,
        Meta(
            description="For a service: only those whose bell is on, and who do not mute the user."
        ),
    ] = False
    muted: Annotated[
        bool, Meta(description="For the user or a service: false leaves out the muted.")
    ] = True


class IdList(Struct):
    """For a service, `external_ids` has an entry for each id, in the same order."""

    ids: list[int]
    count: schemas.Length
    next_cursor: str | None
    external_ids: list[str | None] | UnsetType = UNSET


@bp.get("/users/<user:user_id>/followers", defaults={"side": "followers"})
@bp.get("/users/<user:user_id>/following", defaults={"side": "following"})
@bp.get("/users/<user:user_id>/mutuals", defaults={"side": "mutuals"})
@api("anyone", replies={200: schemas.UserList})
def people(caller: Caller, user_id: int, side: Side, query: FilteredListQuery) -> Response:
    """One of a user's lists, most recent follow first.

    `count` is the whole list's length. A walk by cursor never repeats or skips an entry that
    stays. 403 if the lists are hidden from the caller.
    """
    only = lists.Filter(query.q.strip(), query.only is not None, query.kind)
    try:
        owner, page = lists.page(caller, user_id, side, query.window(), only)
    except Forbidden as refusal:
        if request.answer != "page" or refusal.code != "lists-hidden":
            raise
        return html_response(
            "profiles/profile.html", 403, **context.profile_from_the_top(user_id, side)
        )
    if request.answer == "json":
        return respond(schemas.user_list(page))
    if side != "followers" and not owner.is_person:
        # A thing follows nobody, so it has only one list.
        return redirect_to(url_for("users.show", user_id=user_id))
    context_of = context.profile if request.answer == "page" else context.profile_list
    return respond(
        # A page needs the result only when it is empty, to lead back to the first page.
        None if page.entries else schemas.user_list(page),
        page="profiles/profile.html",
        partial="profiles/_rows.html" if query.cursor else "profiles/_list.html",
        context=context_of(owner, side, page, only=only),
    )


@bp.get("/users/<user:user_id>/followers/ids", defaults={"side": "followers"})
@bp.get("/users/<user:user_id>/following/ids", defaults={"side": "following"})
@api("anyone", replies={200: IdList})
def ids(caller: Caller, user_id: int, side: Side, query: IdsQuery) -> Response:
    """The ids of a list, up to 10,000 at a time, for fan-out."""
    only = Audience(query.notify, query.kind, query.muted)
    page = lists.ids(caller, user_id, side, query.window(), only)
    external = UNSET if page.external_ids is None else page.external_ids
    result = IdList(page.ids, page.length, paging.as_cursor(page.next_cursor), external)
    return respond(result)


@bp.get("/users/<user:user_id>/known-followers/<user:other_id>")
@api("user", replies={200: schemas.UserList})
def known_followers(actor: Actor, other_id: int, query: ListQuery) -> Response:
    """The other's followers whom this user follows.

    403 unless this user may see the other's lists.
    """
    user = reads.active_profile(actor.id)
    other = reads.active_profile(other_id)
    visibility.require_lists(Caller(user), other)
    page = lists.known_followers(user, other, query.window())
    return respond(
        schemas.user_list(page),
        page="profiles/known.html",
        partial="people/_rows.html" if query.cursor else "",
        context=lambda: context.listing(page) | {"owner": other},
    )
