"""The rule of who sees whom, for a host that asks over HTTP."""

from collections.abc import Sequence
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct, field

from follows.errors import Invalid
from follows.graph import alerts, feeds
from follows.store import reads
from follows.web.api import paging, user_ids
from follows.web.api.decorator import api
from follows.web.api.paging import ListQuery
from follows.web.api.user_ids import UserRef
from follows.web.responses import respond
from follows.web.views.lists import MOST_IDS

bp = Blueprint("feeds", __name__)

MOST_TOPICS = 100
_COMMAS = "Separated by commas."
_REPEATED = "Repeated, for external ids that hold a comma."


class VisibleQuery(Struct, kw_only=True):
    ids: (
        Annotated[list[UserRef], Meta(max_length=feeds.MOST_AT_ONCE, description=_COMMAS)] | None
    ) = None
    id: Annotated[list[UserRef], Meta(max_length=feeds.MOST_AT_ONCE, description=_REPEATED)] = []
    reader: UserRef | None = None


class AuthorVisibility(Struct):
    """`id` is null for an external id that no user has."""

    id: Annotated[int | None, Meta(examples=[2])]
    external_id: str | None
    visible: Annotated[bool, Meta(description="The reader may open their page and their posts.")]
    wanted: Annotated[bool, Meta(description="Their posts also belong in the reader's listings.")]


class AuthorVisibilities(Struct):
    items: list[AuthorVisibility]


class AlertsQuery(ListQuery, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MOST_IDS)] = MOST_IDS
    topics: Annotated[list[UserRef], Meta(max_length=MOST_TOPICS, description=_COMMAS)] = field(
        default_factory=list
    )
    topic: Annotated[list[UserRef], Meta(max_length=MOST_TOPICS, description=_REPEATED)] = field(
        default_factory=list
    )


class Alerts(Struct):
    """`external_ids` has an entry for each id, in the same order."""

    ids: list[int]
    count: Annotated[int | None, Meta(description="Null if there are more than 10,000.")]
    next_cursor: str | None
    external_ids: list[str | None]


@bp.get("/visible")
@api("service", scope="read", replies={200: AuthorVisibilities})
def visible(query: VisibleQuery) -> Response:
    """Which of up to 1,000 authors a reader may see, and wants to.

    There is one item for each id, in the order given. Without `reader`, it answers for a visitor.
    An author whom the site has never met is visible, and a deleted one is not.
    """
    refs = [*(query.ids or ()), *query.id]
    if not refs and query.ids is None:
        raise Invalid("ids", "required", "The field ids is required.")
    if len(refs) > feeds.MOST_AT_ONCE:
        raise Invalid("id", "too-many", f"One call can name {feeds.MOST_AT_ONCE:,} users in all.")
    authors = _names(refs, "ids")
    reader = None if query.reader is None else _names([query.reader], "reader")[0]
    verdicts = feeds.judge(reader, authors)
    items = [AuthorVisibility(*verdicts[author]) for author in authors]
    for item in items:
        item.id = None if item.id == user_ids.NOBODY else item.id
    return respond(AuthorVisibilities(items))


@bp.get("/users/<user:user_id>/alerts", endpoint="alerts")
@api("service", scope="read", replies={200: Alerts})
def whom_to_tell(user_id: int, query: AlertsQuery) -> Response:
    """Whom to tell of this user's new post, up to 10,000 at a time.

    They rang the bell of the user, or of one of the post's topics that they have not muted, and
    want this user's posts. Each is listed once, the highest id first, and the user never.
    """
    author = reads.active_profile(user_id)
    topic_ids = user_ids.resolve_all([*query.topics, *query.topic], "topics")
    page, count = alerts.counted_page(author.id, topic_ids, query.window())
    cursor = paging.as_cursor(page.next_cursor)
    return respond(Alerts(page.ids, count, cursor, page.external_ids or []))


def _names(refs: Sequence[int | str], parameter: str) -> list[feeds.Name]:
    """External ids are passed on as they are, since a deleted user's leads to no id."""
    return [
        ref[4:]
        if isinstance(ref, str) and ref.startswith("ext:")
        else user_ids.resolve(ref, parameter)
        for ref in refs
    ]
