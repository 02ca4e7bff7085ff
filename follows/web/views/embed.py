"""The Follow button on a host's own pages: its script, and the calls that draw and press it."""

import re
from typing import Annotated, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct

from follows import i18n
from follows.accounts import handles
from follows.accounts.callers import Actor, Caller
from follows.common import clock
from follows.common.paths import bundled
from follows.db.records import Profile
from follows.errors import Conflict
from follows.graph import shown, ties
from follows.graph.relationships import MOST_AT_ONCE
from follows.graph.ties import Ties
from follows.i18n import _, ngettext, translatable
from follows.settings import current_settings
from follows.store import reads
from follows.web import language
from follows.web.api import user_ids
from follows.web.api.decorator import api
from follows.web.auth import csrf
from follows.web.pages import news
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
# The errors of the JSON API are in English, so the button is given words for them.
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
    A press sends `shown` back.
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
    shown: shown.State


class Buttons(Struct):
    """An item for each `user`, in order, which is null for one who is not there.

    `viewer` is the id of whoever is signed in, as text.
    """

    items: list[Button | None]
    signed_in: bool
    viewer: str | None
    csrf_token: str | None
    language: str
    direction: str
    failures: Annotated[dict[str, str], Meta(description="What to say, by an error's code.")]


class Press(Struct):
    """What the button showed: whom it named, its state, and who was signed in."""

    user_id: user_ids.UserRef
    shown: Annotated[shown.State, Meta(examples=["none"])]
    viewer: Annotated[str, Meta(max_length=20, examples=["1"])]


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
    i18n.speak(language.of(caller.user))
    if current_settings().members_only and not (caller.user or caller.service):
        plain = Button(None, None, "follow", _("Follow"), "", _("Follow"), "", "", "", None, "none")
        return _reply(caller, [plain] * len(query.user))
    return _reply(caller, _buttons(caller, _ids(query.user)))


@bp.post("/buttons")
@api("signed-in", replies={200: Buttons}, scope="graph")
def press(caller: Caller, me: Profile, body: Press) -> Response:
    """Press a button, as `embed.js` does. The reply has the button as it is now.

    If its state is no longer the one that was shown, nothing is changed, and `news` says so.
    409 with the code `other-viewer` if someone else is signed in by now.
    """
    i18n.speak(language.of(me))
    if body.viewer != str(me.id):
        raise Conflict("other-viewer", csrf.someone_else_message())
    other_id = user_ids.resolve(body.user_id, "user_id")
    outcome = shown.press(body.shown, Actor(me.id), other_id)
    [button] = _buttons(caller, [other_id])
    if button:
        button.news = news.of(outcome, reads.profiles([other_id])[other_id])
    return _reply(caller, [button])


def _reply(caller: Caller, items: list[Button | None]) -> Response:
    spoken, token = i18n.current(), csrf.token() if request.session_token else None
    failures = {code: _(message) for code, message in _FAILURES.items()}
    viewer = str(caller.user.id) if caller.user else None
    if viewer:
        failures["other-viewer"] = csrf.someone_else_message()
    response = json_response(
        Buttons(items, bool(viewer), viewer, token, spoken.code, spoken.direction, failures)
    )
    response.headers.update(in_a_language())
    return response


def _buttons(caller: Caller, ids: list[int]) -> list[Button | None]:
    found = {i: user for i, user in reads.profiles(ids).items() if user.active}
    standing = ties.with_each(caller.user.id, list(found)) if caller.user else {}
    return [_button(caller, found[i], standing.get(i, Ties())) if i in found else None for i in ids]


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


def _button(caller: Caller, user: Profile, standing: Ties) -> Button:
    state, sent_back = _state(caller, user, standing), shown.state_of(user, standing)
    label, undo, action, sentence = _WORDS[state]
    name, count = user.name, user.followers_count
    question = ""
    if sent_back == "following-private":
        question = _("Unfollow {name}? To follow again, you would have to ask.", name=name)
    followers = ngettext("{count} follower", "{count} followers", count)
    named, said = _(action, name=name), sentence and _(sentence, name=name)
    words = (_(label), undo and _(undo), named, said, question, followers)
    return Button(user.id, str(user.id), state, *words, count, sent_back)
