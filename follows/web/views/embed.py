"""The Follow button on a host's own pages: its script, and the call that draws a page of them."""

import re
from typing import Annotated, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows import clock
from follows.accounts import users
from follows.accounts.callers import Caller
from follows.db.records import Profile
from follows.english import plural
from follows.graph import ties
from follows.graph.relationships import MOST_AT_ONCE
from follows.graph.ties import Ties
from follows.paths import bundled
from follows.store import reads
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.auth import csrf
from follows.web.request import request
from follows.web.responses import json_response

bp = Blueprint("embed", __name__)

State = Literal["follow", "follow-back", "request", "following", "requested", "blocking", "self"]


class ButtonsQuery(Struct):
    user: Annotated[
        list[str],
        Meta(
            max_length=MOST_AT_ONCE,
            description="Repeated: an id, `@handle` or `ext:VALUE`.",
            examples=[["2"]],
        ),
    ]


class Button(Struct):
    """`label` is what it reads, `undo` what it reads under the pointer, and `action` its accessible
    name. `news` announces this state, and a `question` is asked before a press takes effect."""

    id: int
    state: State
    label: str
    undo: str
    action: str
    news: str
    question: str
    followers: str
    followers_count: int


class Buttons(Struct):
    """An item for each `user`, in order, which is null for one who is not there."""

    items: list[Button | None]
    signed_in: bool
    csrf_token: str | None
    unreachable: str


@bp.get("/embed.js")
@api("anyone", replies={200: "text/javascript"}, scope="nothing")
def script() -> Response:
    """The script that defines the element `<follow-button>`."""
    response = Response((bundled("static") / "embed.js").read_bytes(), mimetype="text/javascript")
    # Hosts link to it with no version in the address.
    response.cache_control.max_age = clock.HOUR
    response.add_etag()
    response.make_conditional(request.environ)
    return response


@bp.get("/buttons")
@api("anyone", replies={200: Buttons})
def buttons(caller: Caller, query: ButtonsQuery) -> Response:
    """All that `embed.js` needs to draw up to 200 buttons for the caller."""
    ids = _ids(query.user)
    found = {i: user for i, user in reads.profiles(ids).items() if user.active}
    standing = ties.with_each(caller.user.id, list(found)) if caller.user else {}
    items = [
        _button(found[i], _state(caller, found[i], standing.get(i, Ties()))) if i in found else None
        for i in ids
    ]
    token = csrf.token() if request.session_token else None
    unreachable = "The site could not be reached. Check your connection, and try again."
    return json_response(Buttons(items, caller.user is not None, token, unreachable))


def _ids(refs: list[str]) -> list[int]:
    """One mistyped button must not keep the others on its page from being drawn."""
    by_handle = users.ids_by_handle([ref for ref in refs if ref.startswith("@")])
    an_id = "[0-9]+|ext:.+" if request.caller.sees_external_ids else "[0-9]+"
    return user_ids.resolve_all(
        [ref if re.fullmatch(an_id, ref) else by_handle.get(ref, user_ids.NOBODY) for ref in refs]
    )


def _state(caller: Caller, user: Profile, standing: Ties) -> State:
    if caller.user_id == user.id:
        return "self"
    if standing.blocking:
        return "blocking"
    if standing.following or standing.requested:
        return "following" if standing.following else "requested"
    if user.private:
        return "request"
    return "follow-back" if standing.followed_by else "follow"


def _button(user: Profile, state: State) -> Button:
    name = user.name
    gone = f"You do not follow {name}."
    label, undo, action, news = {
        "follow": ("Follow", "", f"Follow {name}", gone),
        "follow-back": ("Follow back", "", f"Follow back {name}", gone),
        "request": ("Request to follow", "", f"Request to follow {name}", gone),
        "following": (
            "Following",
            "Unfollow",
            f"Unfollow {name} (following)",
            f"You follow {name}.",
        ),
        "requested": (
            "Requested",
            "Withdraw",
            f"Withdraw your request to {name} (requested)",
            f"You asked to follow {name}.",
        ),
        "blocking": ("Unblock", "", f"Unblock {name}", f"You block {name}."),
        "self": ("Edit profile", "", "Edit profile", ""),
    }[state]
    question = ""
    if state == "following" and user.private:
        question = f"Unfollow {name}? To follow again, you would have to ask."
    count = user.followers_count
    return Button(
        user.id, state, label, undo, action, news, question, plural(count, "follower"), count
    )
