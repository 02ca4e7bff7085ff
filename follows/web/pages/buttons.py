"""The reply to a follow button, or to anything else that changes how two people stand."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Response, url_for

from follows.db.records import SIDES, Card
from follows.errors import NotFound
from follows.graph.ties import Ties
from follows.store import reads
from follows.web.pages import context
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import way_back

# A person can have a button in each of these on one page.
PLACES = ("row", "suggestion", "request")


def respond_with(result: object, status: int, other_id: int, news: str = "") -> Response:
    """To htmx: the button as it is now, and all else on the page that depends on it."""
    if request.answer == "json":
        return respond(result, status=status)
    viewer_id = request.caller.user_id or 0
    users = reads.profiles([viewer_id, other_id])
    other = users[other_id]
    row = context.rows([other])[0]
    message = (news or _news(row.ties)).format(name=name_of(other))
    back = way_back(url_for("users.show", user_id=other_id) if other.active else None)
    tab = next((side for side in SIDES if side == request.form.get("tab")), None)
    if tab and other.active:
        return respond(
            result,
            redirect=back,
            message=message,
            partial="profiles/_changed.html",
            context=lambda: context.profile_from_the_top(other_id, tab),
        )
    place = next((place for place in PLACES if place == request.form.get("place")), "profile")
    values = {"row": row, "place": place, "places": PLACES, "users": users.values()}
    return respond(
        result, redirect=back, message=message, partial="follows/_changed.html", context=values
    )


@contextmanager
def done_already(code: str) -> Iterator[None]:
    """In a browser, what another tab has done already is no error."""
    try:
        yield
    except NotFound as problem:
        if problem.code != code or request.answer == "json":
            raise


def name_of(user: Card) -> str:
    # Isolated as <bdi> would, so that a right-to-left name cannot reorder the sentence.
    return f"\u2068{user.name}\u2069" if user.active else "this account"


def _news(ties: Ties) -> str:
    if ties.following:
        return "You follow {name}."
    return "You asked to follow {name}." if ties.requested else "You do not follow {name} any more."
