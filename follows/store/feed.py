"""The event log as outside readers get it: whole from their position on, or not at all."""

from follows.db import events, going_back
from follows.db.connection import snapshot
from follows.db.records import LARGEST_ID
from follows.errors import Gone


def head() -> int:
    events.number_committed()
    return events.bounds().head


def after(position: int, limit: int) -> tuple[list[events.Logged], int]:
    """Events, and the newest position."""
    # Numbered here as well as by the worker, so that a caller reads its own writes.
    events.number_committed()
    with snapshot() as reader:
        oldest, newest = events.bounds(reader)
        if oldest <= position <= newest:
            return events.after(position, limit, reader), newest
    newest, _ = going_back.check(min(position, LARGEST_ID))
    message = "That position is gone. Take a fresh snapshot, then go on from `position`."
    raise Gone("position-gone", message, position=newest)
