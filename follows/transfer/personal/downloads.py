"""A user's own lists as CSV. They are oldest first, so that importing one keeps its order."""

import csv
import io
from collections.abc import Iterator
from typing import Literal

from follows import clock
from follows.accounts.callers import Actor
from follows.db.records import Entry, Page, Window
from follows.graph import private_lists
from follows.store import list_queries, reads
from follows.transfer.spreadsheets import as_text

List = Literal["followers", "following", "blocks"]

# The last column says which list a file holds, whatever it has been renamed to.
TIME_COLUMNS: dict[List, str] = {
    "followers": "follower_since",
    "following": "followed_at",
    "blocks": "blocked_at",
}
BATCH = 1000


def as_csv(actor: Actor, which: List) -> Iterator[str]:
    """A piece at a time. The byte-order mark is how Excel knows UTF-8."""
    owner = reads.active_profile(actor.id)

    def page(cursor: int | None) -> Page:
        window = Window(BATCH, cursor, oldest_first=True)
        if which == "blocks":
            return private_lists.blocks(actor, window)
        return list_queries.page(owner, which, window)

    def pieces(current: Page) -> Iterator[str]:
        yield f"\ufeffid,handle,name,{TIME_COLUMNS[which]}\r\n" + _rows(current.entries)
        while current.next_cursor is not None:
            current = page(current.next_cursor)
            yield _rows(current.entries)

    # The first is read now, so that a failure can still be answered as one.
    return pieces(page(None))


def _rows(entries: list[Entry]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for entry in entries:
        card = entry.card
        shown = (card.handle, as_text(card.name)) if card.active else ("", "")
        writer.writerow((card.id, *shown, clock.iso(entry.at)))
    return text.getvalue()
