"""The event log as outside readers get it: whole from their position on, or not at all."""

from follows.db import events
from follows.db.connection import snapshot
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
        if not oldest <= position <= newest:
            message = "That position is gone. Take a fresh snapshot, then go on from `position`."
            raise Gone("position-gone", message, position=newest)
        return events.after(position, limit, reader), newest
