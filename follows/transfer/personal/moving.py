"""Who on this site each row of a personal list is, and what following them comes to."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import select

from follows.accounts import handles
from follows.accounts.callers import Actor
from follows.db.compiler import IDS, TEXTS
from follows.db.connection import sql
from follows.db.models import User
from follows.db.records import CARD_COLUMNS, Card
from follows.errors import Problem
from follows.graph import batches, ties
from follows.graph.ties import Ties
from follows.transfer.personal import addresses
from follows.transfer.personal.addresses import Address
from follows.transfer.personal.reading import Listed

Finding = Literal[
    "match", "guess", "stranger", "already-following", "already-requested",
    "blocking", "self", "duplicate", "unreadable",
]  # fmt: skip

_AT_A_TIME = 256
_BY_HANDLE = select(*CARD_COLUMNS).where(User.handle.in_(TEXTS))
_HANDLES = select(User.id, User.handle).where(User.id.in_(IDS))


class Row(NamedTuple):
    line: int
    entry: str
    finding: Finding
    user: Card | None = None


class Result(NamedTuple):
    row: Row
    # A finding, the outcome of a follow, the code of its refusal, "not-chosen" or "postponed".
    outcome: str
    refusal: str = ""


def preview(actor: Actor, listed: Sequence[Listed], own_host: str) -> list[Row]:
    """An address on another host is only a guess: the same name there may be somebody else."""
    parsed = _addresses([row.entry for row in listed], own_host)
    people = _people(actor, {handles.normalised(one.user) or "" for one in parsed if one})
    rows: list[Row] = []
    seen: set[Address] = set()
    for (line, entry), address in zip(listed, parsed, strict=True):
        if address is None:
            rows.append(Row(line, entry, "unreadable"))
            continue
        if address.host == own_host:
            address = Address(address.user, None)
        if address in seen:
            rows.append(Row(line, entry, "duplicate"))
        elif address.user in people:
            user, standing = people[address.user]
            rows.append(Row(line, entry, _finding(actor, address, user, standing), user))
        else:
            rows.append(Row(line, entry, "stranger"))
        seen.add(address)
    return rows


def follow(actor: Actor, rows: Sequence[Row], chosen: Collection[int] | None) -> list[Result]:
    """Follows the chosen users among the matches and guesses, or with None, every match."""
    picked = {
        place: row.user.id
        for place, row in enumerate(rows)
        if row.user
        and row.finding in ("match", "guess")
        and (row.finding == "match" if chosen is None else row.user.id in chosen)
    }
    steps = [batches.Step("follow", user_id) for user_id in picked.values()][: batches.LARGEST]
    outcomes = dict(zip(picked, batches.apply(actor, steps), strict=False))

    def result(place: int, row: Row) -> Result:
        if place not in picked:
            return Result(row, "not-chosen" if row.finding in ("match", "guess") else row.finding)
        outcome = outcomes.get(place, "postponed")
        if isinstance(outcome, Problem):
            return Result(row, outcome.code, outcome.message)
        return Result(row, outcome)

    return [result(place, row) for place, row in enumerate(rows)]


def _addresses(entries: list[str], own_host: str) -> list[Address | None]:
    ids = {entry: addresses.own_user_id(entry, own_host) for entry in entries}
    wanted = sorted({user_id for user_id in ids.values() if user_id is not None})
    handle_of: dict[int | None, str] = {}
    for start in range(0, len(wanted), _AT_A_TIME):
        handle_of |= sql.mapping(_HANDLES, ids=wanted[start:][:_AT_A_TIME])
    return [
        addresses.parse(entry)
        if ids[entry] is None
        # No handle has a "#", so an unknown id is a stranger.
        else Address(handle_of.get(ids[entry]) or f"#{ids[entry]}", None)
        for entry in entries
    ]


def _people(actor: Actor, wanted: set[str]) -> dict[str | None, tuple[Card, Ties]]:
    people: dict[str | None, tuple[Card, Ties]] = {}
    in_order = sorted(wanted)
    for start in range(0, len(in_order), _AT_A_TIME):
        found = (Card(*row) for row in sql.rows(_BY_HANDLE, ids=in_order[start:][:_AT_A_TIME]))
        cards = [card for card in found if card.active]
        standing = ties.with_each(actor.id, [card.id for card in cards])
        people |= {card.handle: (card, standing[card.id]) for card in cards}
    return people


def _finding(actor: Actor, address: Address, user: Card, standing: Ties) -> Finding:
    """Someone who blocks the actor looks like anyone else, as a block is never told."""
    if user.id == actor.id:
        return "self"
    if standing.following:
        return "already-following"
    if standing.requested:
        return "already-requested"
    if standing.blocking:
        return "blocking"
    return "guess" if address.host else "match"
