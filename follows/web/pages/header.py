"""The site's header, and its counts."""

from flask import render_template
from markupsafe import Markup

from follows.accounts import sessions
from follows.db.records import Card
from follows.graph import requests
from follows.web.pages.stencils import Stencils
from follows.web.request import request


def signed_in(me: Card) -> Markup:
    place = (request.endpoint, request.caller.is_moderator)
    return Markup(Stencils().draw(_drawn, me, unread(), waiting(), place))


def _drawn(me: Card, _id: int, _token: str, unread: int, asking: int, _place: object) -> str:
    return render_template("_header.html", me=me, counts={"unread": unread, "asking": asking})


def unread() -> int:
    caller = request.caller
    may_have_fallen = request.method != "GET" or request.endpoint == "home.activity"
    if caller.user and caller.unread_notices and may_have_fallen:
        return sessions.count_unread(caller.user.id)
    return caller.unread_notices


def waiting() -> int:
    """Only restricted accounts have to ask a public one, and they are not counted."""
    user = request.caller.user
    return (
        requests.count_waiting(user.id, sessions.MOST_UNREAD_COUNTED)
        if user and user.private
        else 0
    )
