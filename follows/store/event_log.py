"""The event log for outside readers, who get all of it from their position on, or an error."""

from follows.db import events, going_back
from follows.db.connection import snapshot
from follows.db.records import LARGEST_ID
from follows.errors import Gone


def head() -> int:
    events.number_committed()
    return events.bounds().head


def after(position: int, limit: int) -> tuple[list[events.Logged], int]:
    """Returns events and the newest position. It raises `Gone` if the log no longer has them."""
    # The worker numbers events too, but a caller must see its own writes at once.
    events.number_committed()
    with snapshot() as reader:
        oldest, newest = events.bounds(reader)
        if oldest <= position <= newest:
            return events.after(position, limit, reader), newest
    newest, _ = going_back.check(min(position, LARGEST_ID))
    message = "That position is gone. Take a fresh snapshot, then go on from `position`."
    raise Gone("position-gone", message, position=newest)
