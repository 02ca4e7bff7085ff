"""One sentence for the page that follows a redirect."""

from typing import NamedTuple

from follows.common import clock
from follows.web.auth import cookies


class Flash(NamedTuple):
    message: str = ""
    # A PUT to this address undoes what the message reports.
    undo: str = ""


def leave(message: str, undo: str = "") -> None:
    cookies.seal("flash", Flash(message, undo), clock.MINUTE)


def take() -> Flash:
    return Flash(*cookies.take("flash") or ())
