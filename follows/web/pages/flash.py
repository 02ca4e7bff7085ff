"""One sentence for the page that follows a redirect."""

from typing import NamedTuple

from follows.common import clock
from follows.web.auth import cookies
from follows.web.pages import dropped_files


class Flash(NamedTuple):
    message: str = ""
    # A PUT to this address undoes what the message reports.
    undo: str = ""


def leave(message: str, undo: str = "") -> None:
    message = dropped_files.with_a_word_of_them(message)
    cookies.seal("flash", Flash(message, undo), clock.MINUTE)


def take() -> Flash:
    return Flash(*cookies.take("flash") or ())
