"""The reply to a follow button, or to anything else that changes how two people stand."""

from collections.abc import Callable
from typing import cast, get_args
from urllib.parse import parse_qsl, urlsplit

from flask import Response, url_for

from follows.accounts.callers import Actor
from follows.db.records import SIDES
from follows.errors import NotFound
from follows.graph import shown
from follows.store import reads
from follows.web.pages import context, news, relation_words
from follows.web.request import request
from follows.web.responses import respond
from follows.web.urls import way_back

# A person can have a follow button in each of these on one page.
PLACES = ("row", "suggestion", "request")


def respond_with(result: object, status: int, other_id: int, outcome: str) -> Response:
    """htmx gets the button as it is now, and all else on the page that depends on it."""
    if request.answer == "json":
        return respond(result, status=status)
    viewer_id = request.caller.user_id or 0
    users = reads.profiles([viewer_id, other_id])
    other = users[other_id]
    message = news.of(outcome, other)
    back = way_back(url_for("users.show", user_id=other_id) if other.active else None)
    tab = next((side for side in SIDES if side == request.values.get("tab")), None)
    if tab and other.active:
        return respond(
            result,
            redirect=back,
            message=message,
            partial="profiles/_changed.html",
            context=lambda: context.profile_from_the_top(other_id, tab, _kind_in(back)),
        )
    if tab:
        # The profile on the page has gone since it was opened.
        return respond(result, redirect=url_for("home.index"), message=message)
    known_places = (*PLACES, *relation_words.BY_NAME)
    place = next((p for p in known_places if p == request.values.get("place")), "profile")
    row = context.rows([other])[0]
    values = {"row": row, "place": place, "places": PLACES, "users": users.values()}
    return respond(
        result, redirect=back, message=message, partial="follows/_changed.html", context=values
    )


def _kind_in(address: str) -> str | None:
    """The filter of the page that was pressed on. It is the only one that others' lists have."""
    return dict(parse_qsl(urlsplit(address).query)).get("kind")


def as_shown(actor: Actor, other_id: int, verb: Callable[[], str]) -> str:
    """Runs the verb, unless the button sent a state as `shown` and that no longer holds."""
    state = request.args.get("shown")
    if request.answer == "json" or state not in get_args(shown.State):
        return verb()
    return shown.if_still(cast(shown.State, state), actor, other_id, verb)


def outcome_of(verb: Callable[[], str | None], done: str = "", *, missing: str) -> str:
    """Runs the verb, and gives its outcome, or `done`, or `missing` if it found nothing to change.

    In a browser, what another tab or the other person has done already is no error.
    """
    try:
        return verb() or done
    except NotFound as problem:
        if problem.code == "user-not-found" or request.answer == "json":
            raise
        return missing
