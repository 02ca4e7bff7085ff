"""Which account on this site each row of a personal list means, and how surely."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from more_itertools import chunked
from sqlalchemy import select

from follows.accounts import handles
from follows.common import clock
from follows.db.connection import sql
from follows.db.models import HeldHandle
from follows.db.parameters import TEXTS, number
from follows.db.records import Card
from follows.store import reads
from follows.transfer.personal import addresses, downloads
from follows.transfer.personal.reading import Listed
from follows.transfer.spreadsheets import as_text

Finding = Literal["match", "guess", "stranger", "unavailable", "duplicate", "unreadable"]

AT_A_TIME = 256

_LAST_OWNERS = select(HeldHandle.handle, HeldHandle.user_id).where(
    HeldHandle.handle.in_(TEXTS), ~HeldHandle.cleared, HeldHandle.expires_at > number("now")
)


class Found(NamedTuple):
    line: int
    entry: str
    finding: Finding
    user_id: int | None = None
    notify: bool = False


def find(listed: Sequence[Listed], own_site: str, secret: str) -> list[Found]:
    """A handle from another site or an old download is only a guess, as it may be another's."""
    parsed = [addresses.parse(row.entry, own_site) if row.is_address else None for row in listed]
    named = {address.user for address in parsed if address}
    ids: dict[str | int, int] = {user: user for user in named if isinstance(user, int)}
    for some in chunked([user for user in named if isinstance(user, str)], AT_A_TIME):
        held = sql.mapping(_LAST_OWNERS, ids=[one.lower() for one in some], now=clock.now())
        ids |= {one: held[one.lower()] for one in some if one.lower() in held}
        ids |= handles.owner_ids(some).items()
    users = cards([*ids.values(), *(row.id for row in listed)])

    found, seen = [], set[object]()
    for row, address in zip(listed, parsed, strict=True):
        by_address = users.get(ids.get(address.user)) if address else None
        finding, user = _judged(row, by_address, users.get(row.id), secret)
        if finding == "match" and address and address.site:
            finding = "guess"
        # Two addresses on other sites are two people, even if one account here fits both.
        same = user.id if user and finding == "match" else (address, row.id)
        if not (address or row.id is not None):
            finding = "unreadable"
        elif same in seen:
            finding, user = "duplicate", None
        seen.add(same)
        found.append(Found(row.line, row.entry, finding, user.id if user else None, row.notify))
    return found


def cards(user_ids: Iterable[int | None]) -> dict[int | None, Card]:
    batches = chunked({user_id for user_id in user_ids if user_id is not None}, AT_A_TIME)
    return {card.id: card for some in batches for card in reads.profiles(some).values()}


def _judged(
    row: Listed, by_address: Card | None, by_id: Card | None, secret: str
) -> tuple[Finding, Card | None]:
    if by_id and row.proof == downloads.proof(by_id, secret):
        return ("match", by_id) if by_id.active else ("unavailable", None)
    if by_id and by_id.active and as_text(by_id.name) == row.name and not by_address:
        return "guess", by_id
    if by_address and by_address.active:
        return "match" if row.id is None and not row.is_doubtful else "guess", by_address
    return "stranger", None
