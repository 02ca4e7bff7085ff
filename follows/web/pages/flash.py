"""One sentence for the page that follows a redirect."""

from typing import NamedTuple

from follows.common import clock
from follows.web.auth import cookies


class Flash(NamedTuple):
    message: str = ""
    # Where a PUT takes back what the message tells of.
    undo: str = ""


def leave(message: str, undo: str = "") -> None:
    cookies.seal("flash", Flash(message, undo), clock.MINUTE)


def take() -> Flash:
    return Flash(*cookies.take("flash") or ())
