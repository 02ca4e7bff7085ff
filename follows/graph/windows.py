"""Which part of a list a caller may ask for."""

from follows.db.records import Window
from follows.errors import Invalid

# A database reads and discards all that an offset skips, so a deep one would cost ever more.
NUMBERED_WITHIN = 10_000


def checked(
    limit: int, cursor: int | None = None, offset: int | None = None, oldest_first: bool = False
) -> Window:
    if offset is not None and cursor is not None:
        raise Invalid("offset", "invalid", "Give either offset or cursor, not both.")
    if offset is not None and offset < 0:
        raise Invalid("offset", "invalid", "An offset cannot be below 0.")
    if offset is not None and offset >= NUMBERED_WITHIN:
        message = f"An offset reaches the first {NUMBERED_WITHIN:,} entries. Use cursor to go on."
        raise Invalid("offset", "too-deep", message)
    return Window(limit, cursor, offset or 0, oldest_first)
