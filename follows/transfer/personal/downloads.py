"""A user's own lists as CSV. They are oldest first, so that importing one keeps its order."""

import csv
import hmac
import io
from collections.abc import Iterator
from typing import Literal, cast

from follows.accounts.callers import Actor
from follows.common import clock
from follows.db.records import Card, Entry, Page, Window
from follows.graph import private_lists
from follows.graph.relations import ONE_SIDED
from follows.store import list_queries, reads
from follows.transfer.spreadsheets import as_text

_RELATIONS = {relation.plural: relation for relation in ONE_SIDED}
# Each list has its own column for the time, which tells what a file holds whatever its name.
TIME_COLUMNS = {
    "followers": "follower_since",
    "following": "followed_at",
    **{name: relation.time_field for name, relation in _RELATIONS.items()},
}
LISTS = tuple(TIME_COLUMNS)
BATCH = 1000


def as_csv(actor: Actor, which: str, secret: str) -> Iterator[str]:
    """Gives the file a piece at a time. Its byte-order mark is how Excel knows UTF-8."""
    owner = reads.profiles([actor.id])[actor.id]

    def page(cursor: int | None) -> Page:
        window = Window(BATCH, cursor, oldest_first=True, counted=False)
        if which in _RELATIONS:
            return private_lists.of(_RELATIONS[which], actor, window)
        side = cast(Literal["followers", "following"], which)
        if owner.active:
            return list_queries.page(owner, side, window)
        return private_lists.with_set_aside(owner.id, side, window)

    def pieces(current: Page) -> Iterator[str]:
        header = f"\ufeffid,handle,name,{TIME_COLUMNS[which]},kind,proof\r\n"
        yield header + _rows(current.entries, secret)
        while current.next_cursor is not None:
            current = page(current.next_cursor)
            yield _rows(current.entries, secret)

    # The first is read now, so that a failure can still be answered as one.
    return pieces(page(None))


def proof(card: Card, secret: str) -> str:
    """Shows that an id is this site's, and that no spreadsheet has rounded it.

    The letter keeps a spreadsheet from taking the proof itself for a number.
    """
    account = f"listed account {card.id} {card.created_at}"
    return "p" + hmac.digest(secret.encode(), account.encode(), "sha256").hex()[:12]


def _rows(entries: list[Entry], secret: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for entry in entries:
        card = entry.card
        shown = (card.handle, as_text(card.name)) if card.active else ("", "")
        writer.writerow((card.id, *shown, clock.iso(entry.at), card.kind, proof(card, secret)))
    return text.getvalue()
