"""The directory, search and look-up."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows.accounts import directory, handles, search
from follows.accounts.callers import Caller
from follows.db.records import PERSON, Profile
from follows.graph.relationships import MOST_AT_ONCE
from follows.store import reads
from follows.web.api import paging, schemas, user_ids
from follows.web.api.decorator import api
from follows.web.pages import context
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("people", __name__)

Words = Annotated[
    str, Meta(max_length=200, description="The start of any words of a name or handle.")
]


class PeopleQuery(user_ids.UsersQuery, paging.Paged, kw_only=True):
    q: Words = ""
    handle: Annotated[str, Meta(max_length=200)] = ""
    external_id: Annotated[str, Meta(description="Services only.")] = ""
    kind: schemas.Kind | None = None
    order: search.Order = "popular"
    limit: paging.Limit | None = None
    cursor: paging.CompoundCursor | None = None


class People(Struct):
    """`count` is the number of matches given, and null for the whole directory.

    A search ranks a few hundred matches. `more` says that there may be others.
    """

    items: list[schemas.User]
    count: int | None
    more: bool
    next_cursor: str | None


@bp.get("/users")
@api("anyone", replies={200: People})
def index(caller: Caller, query: PeopleQuery) -> Response:
    """Search, look up or list users.

    A search ignores case and accents. It gives the exact handle first, then the exact name, then
    names that are spelled as the query is, and then the most followed.
    A look-up leaves out who is not there. With no filter, this is the directory, by `order`.
    Search and the directory give people, unless `kind` asks for things.
    """
    limit = query.limit or (MOST_AT_ONCE if query.refs() else query.size)
    place = query.positions or [0]
    if (matches := _matches(caller, query)) is not None:
        start = _resumed(matches.users, *place)
        end = start + limit
        found, count = matches.users[start:end], len(matches.users)
        cursor = f"{end}-{found[-1].followers_count}-{found[-1].id}" if end < count else None
    else:
        after = (place[0], place[-1]) if query.cursor else None
        listed = directory.page(caller, query.kind or PERSON, query.order, after, limit + 1)
        found = listed[:limit]
        cursor = f"{found[-1].followers_count}-{found[-1].id}" if listed[limit:] else None
        count = None
    return respond(
        People(
            [schemas.user(user) for user in found], count, bool(matches and matches.more), cursor
        ),
        page="people/index.html",
        partial="people/_rows.html" if query.cursor else "people/_results.html",
        context=lambda: {
            "query": query,
            "rows": context.rows(found),
            "cut_short": matches and matches.more,
        },
    )


def _resumed(ranked: list[Profile], offset: int, *last: int) -> int:
    """Steps back over those who have moved up, because someone already shown fell or left."""
    if len(last) < 2:
        return offset
    offset, (followers, last_id) = min(offset, len(ranked)), last
    while offset and (-ranked[offset - 1].followers_count, ranked[offset - 1].id) > (
        -followers,
        last_id,
    ):
        offset -= 1
    return offset


def _matches(caller: Caller, query: PeopleQuery) -> search.Matches | None:
    """Gives None if the query is no search, so that the directory is shown."""
    if (refs := query.refs()) is not None:
        ids = user_ids.resolve_all(refs)
    elif "external_id" in request.args:
        ids = [user_ids.resolve(f"ext:{query.external_id}")]
    elif "handle" in request.args:
        owner_id = handles.owner_id(query.handle)
        ids = [] if owner_id is None else [owner_id]
    else:
        # Someone who types a word into the page need not know what kind of thing it names.
        kind = query.kind or (PERSON if request.answer == "json" else None)
        return directory.matches(caller, kind, query.q) if query.q.strip() else None
    known = reads.profiles(ids)
    found = (known[i] for i in dict.fromkeys(ids) if i in known and known[i].active)
    return search.Matches([user for user in found if query.kind in (None, user.kind)])
