"""The Follow button on a host's own pages: its script, and the call that draws a page of them."""

import re
from typing import Annotated, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows import i18n
from follows.accounts import handles
from follows.accounts.callers import Caller
from follows.common import clock
from follows.common.paths import bundled
from follows.db.records import Profile
from follows.graph import ties
from follows.graph.relationships import MOST_AT_ONCE
from follows.graph.ties import Ties
from follows.i18n import _, ngettext, translatable
from follows.settings import current_settings
from follows.store import reads
from follows.web import language
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.auth import csrf
from follows.web.request import request
from follows.web.responses import in_a_language, json_response

bp = Blueprint("embed", __name__)

State = Literal["follow", "follow-back", "request", "following", "requested", "blocking", "self"]

_GONE = translatable("You do not follow {name}.")
# A `Button`'s label, undo, action and news.
_WORDS: dict[State, tuple[str, str, str, str]] = {
    "follow": (translatable("Follow"), "", translatable("Follow {name}"), _GONE),
    "follow-back": (translatable("Follow back"), "", translatable("Follow back {name}"), _GONE),
    "request": (
        translatable("Request to follow"),
        "",
        translatable("Request to follow {name}"),
        _GONE,
    ),
    "following": (
        translatable("Following"),
        translatable("Unfollow"),
        translatable("Unfollow {name} (following)"),
        translatable("You follow {name}."),
    ),
    "requested": (
        translatable("Requested"),
        translatable("Withdraw"),
        translatable("Withdraw your request to {name} (requested)"),
        translatable("You asked to follow {name}."),
    ),
    "blocking": (
        translatable("Unblock"),
        "",
        translatable("Unblock {name}"),
        translatable("You blocked {name}."),
    ),
    "self": (translatable("Edit profile"), "", translatable("Edit profile"), ""),
}
# The button writes through the JSON API, whose errors are in English.
_FAILURES = {
    "unreachable": translatable(
        "The site could not be reached. Check your connection, and try again."
    ),
    "cannot-follow": translatable("You cannot follow this account."),
    "daily-follow-limit": translatable(
        "You have followed as many accounts as you can in 24 hours."
    ),
    "following-limit": translatable("You follow as many accounts as you can. Unfollow some first."),
    "suspended": translatable("This account is suspended."),
    "user-not-found": translatable("There is no such user."),
    "other": translatable("That did not work. Try again in a moment."),
}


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
    name. `news` announces this state, and a `question` is asked before a press takes effect.
    `id_text` is the id for scripts, whose numbers are too short for some ids. A visitor to a site
    for members only gets the same plain button for every name, with no id and no count."""

    id: int | None
    id_text: str | None
    state: State
    label: str
    undo: str
    action: str
    news: str
    question: str
    followers: str
    followers_count: int | None


class Buttons(Struct):
    """An item for each `user`, in order, which is null for one who is not there."""

    items: list[Button | None]
    signed_in: bool
    csrf_token: str | None
    language: str
    direction: str
    failures: Annotated[dict[str, str], Meta(description="What to say, by an error's code.")]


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
    i18n.speak(spoken := language.of(caller.user))
    if current_settings().members_only and not (caller.user or caller.service):
        plain = Button(None, None, "follow", _("Follow"), "", _("Follow"), "", "", "", None)
        items: list[Button | None] = [plain] * len(query.user)
    else:
        items = _buttons(caller, _ids(query.user))
    token = csrf.token() if request.session_token else None
    failures = {code: _(message) for code, message in _FAILURES.items()}
    result = Buttons(items, bool(caller.user), token, spoken.code, spoken.direction, failures)
    response = json_response(result)
    response.headers.update(in_a_language())
    return response


def _buttons(caller: Caller, ids: list[int]) -> list[Button | None]:
    found = {i: user for i, user in reads.profiles(ids).items() if user.active}
    standing = ties.with_each(caller.user.id, list(found)) if caller.user else {}
    return [
        _button(found[i], _state(caller, found[i], standing.get(i, Ties()))) if i in found else None
        for i in ids
    ]


def _ids(refs: list[str]) -> list[int]:
    """One mistyped button must not keep the others on its page from being drawn."""
    by_handle = handles.owner_ids([ref for ref in refs if ref.startswith("@")])
    an_id = "[0-9]+|ext:.+" if request.caller.sees_external_ids else "[0-9]+"
    ids = [ref for ref in refs if re.fullmatch(an_id, ref)]
    found = by_handle | dict(zip(ids, user_ids.resolve_all(ids, "user"), strict=True))
    return [found.get(ref, user_ids.NOBODY) for ref in refs]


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
    label, undo, action, news = _WORDS[state]
    name, count = user.name, user.followers_count
    question = ""
    if state == "following" and user.private:
        question = _("Unfollow {name}? To follow again, you would have to ask.", name=name)
    followers = ngettext("{count} follower", "{count} followers", count)
    said = (_(action, name=name), news and _(news, name=name))
    return Button(
        user.id, str(user.id), state, _(label), undo and _(undo), *said, question, followers, count
    )
