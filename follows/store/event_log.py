"""The event log for outside readers, who get all of it from their position on, or an error."""

import time
from itertools import takewhile

from follows.db import events, going_back
from follows.db.connection import snapshot
from follows.db.records import LARGEST_ID
from follows.errors import Gone

# A log that starts anew takes the time in microseconds for its position.
_PROCESS_BEGAN = time.time_ns() // 1000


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
    # Once it has started anew while this process ran, the worker sees any further step back. So a
    # reader that keeps asking for wrong positions cannot keep resetting the others.
    if oldest < _PROCESS_BEGAN:
        newest, _ = going_back.check(min(position, LARGEST_ID))
    message = "That position is gone. Take a fresh snapshot, then go on from `position`."
    raise Gone("position-gone", message, position=newest)


def after_own(position: int, limit: int) -> list[events.Logged]:
    """Like `after`, for a position that this database holds, and which is thus of its own log.

    A reset then costs no event: those before it come first, and `Gone` names the reset's position.
    """
    try:
        return after(position, limit)[0]
    except Gone as gone:
        kept = events.after(position - 1, limit + 1)
        if not kept or kept[0].position > position + 1:
            raise
        later = [event for event in kept if event.position > position]
        if waiting := list(takewhile(lambda event: event.type != "reset", later)):
            return waiting[:limit]
        raise Gone(gone.code, gone.message, position=later[0].position) if later else gone from None
