"""A Follow that was pressed before signing in.

The address that the sign-in leads on to names the press, and a cookie holds it. It takes both, so
no link can cause a follow, each tab has its own, and a sign-in that began elsewhere has none.
"""

import re
import secrets
from typing import NamedTuple

from follows.accounts.callers import Actor
from follows.common import clock
from follows.db.records import Profile
from follows.errors import Problem
from follows.graph import shown
from follows.i18n import _
from follows.settings import current_settings
from follows.store import reads
from follows.web.auth import cookies, csrf
from follows.web.pages import news
from follows.web.request import request

PARAMETER = "pressed"
# A sign-in form that does not name the followee may have been left to someone else after this.
UNNAMED_SECONDS = 30 * clock.MINUTE
_KEPT_SECONDS = 30 * clock.DAY
_MOST_KEPT = 10
_IN_AN_ADDRESS = re.compile(rf"[?&]{PARAMETER}=(\w+)$")


class Press(NamedTuple):
    followee_id: int
    # The id of the user whose session had ended, or empty for a visitor.
    viewer: str
    at: int

    @property
    def is_named(self) -> bool:
        """Whether the sign-in form says whom this will follow."""
        settings = current_settings()
        return not (self.viewer or settings.sign_in_url or settings.members_only)


def remember(followee_id: int, onward: str) -> str:
    """Gives `onward` with the press's name added. Only a press on our own page counts."""
    if not csrf.comes_from_our_page():
        return onward
    name, earlier = secrets.token_hex(4), list(_presses().items())[1 - _MOST_KEPT :]
    _keep({**dict(earlier), name: Press(followee_id, csrf.shown_viewer(), clock.now())})
    return f"{onward}{'&' if '?' in onward else '?'}{PARAMETER}={name}"


def waiting(onward: str) -> Profile | None:
    """Whom a sign-in form that leads on to this address promises to follow."""
    press = _presses().get(_split(onward)[1])
    if not (press and press.is_named):
        return None
    followee = reads.profiles([press.followee_id]).get(press.followee_id)
    return followee if followee and followee.active else None


def carry_out(address: str) -> tuple[str, str]:
    """Uses up the press that an address names. Gives the plain address, and what to say."""
    (plain, name), presses = _split(address), _presses()
    if not (press := presses.pop(name, None)):
        return plain, ""
    _keep(presses)
    return plain, _follow(press)


def _follow(press: Press) -> str:
    user = request.caller.user
    if user is None or user.id == press.followee_id:
        return ""
    if press.viewer not in ("", str(user.id)):
        return csrf.someone_else_message()
    if not press.is_named and clock.now() > press.at + UNNAMED_SECONDS:
        return _("You pressed Follow some time ago, so nothing was changed. Please press it again.")
    try:
        outcome = shown.press("none", Actor(user.id), press.followee_id)
        return news.of(outcome, reads.active_profile(press.followee_id))
    except Problem as refusal:
        return refusal.message


def _split(address: str) -> tuple[str, str]:
    found = _IN_AN_ADDRESS.search(address)
    return (address[: found.start()], found[1]) if found else (address, "")


def _presses() -> dict[str, Press]:
    return {name: Press(*press) for name, press in (cookies.unseal("intent") or {}).items()}


def _keep(presses: dict[str, Press]) -> None:
    cookies.seal("intent", presses, _KEPT_SECONDS if presses else 0)
