"""Adds users many at a time, with the handles and search terms that a sign-up would give them."""

import json
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select, update

from follows.accounts import handles
from follows.accounts.users import LONGEST_NAME
from follows.common import clock, text
from follows.db.connection import Connection, Row
from follows.db.models import HeldHandle, User
from follows.db.parameters import IDS, TEXTS, number
from follows.db.portable import count_on_from
from follows.db.records import PERSON
from follows.errors import Conflict
from follows.transfer.writing import rows

_OWNERS = select(User.handle, User.id).where(User.handle.in_(TEXTS))
_HELD_HANDLES = select(HeldHandle.handle).where(HeldHandle.expires_at > number("now"))
_TAKEN_IDS = select(User.id).where(User.id.in_(IDS))
_TAKEN_EXTERNAL_IDS = select(User.external_id).where(User.external_id.in_(TEXTS))


class Newcomer(NamedTuple):
    """From `name` on, its fields are columns of `users`."""

    person: int
    id: int | None
    wanted: str | None
    name: str
    external_id: str | None
    portrait_url: str | None
    bio: str
    private: bool
    status: str
    created_at: int
    kind: str
    hide_lists: bool
    unlisted: bool
    restricted: bool
    followers_count: int = 0
    following_count: int = 0
    mutuals_count: int = 0


_COLUMNS = ("handle", *Newcomer._fields[3:])


def fields() -> str:
    """What to select from `people` for a `Newcomer`, up to its counters."""
    name = "coalesce(nullif(name, ''), 'User ' || coalesce(id, person + 1))"
    joined = f"coalesce(nullif(time, 0), {clock.now()})"
    details = "external_id, portrait, coalesce(bio, ''), private, status"
    return (
        f"person, id, wanted, {name}, {details}, {joined}, kind, hide_lists, unlisted, restricted"
    )


def add(connection: Connection, people: Sequence[Newcomer]) -> tuple[list[int], list[Row]]:
    """Returns their ids, and their search terms. Either all bring an id, or none does."""
    # A key that stands in for a name may be longer than one.
    people = [
        one._replace(name=text.cut(one.name, LONGEST_NAME)) if one.name[LONGEST_NAME:] else one
        for one in people
    ]
    chosen = [person.id for person in people if person.id is not None]
    given = _free_handles(connection, people)
    values = [(handle, *person[3:]) for handle, person in zip(given, people, strict=True)]
    if chosen:
        count_on_from(connection, User, max(chosen))
        numbered = [(user_id, *row) for user_id, row in zip(chosen, values, strict=True)]
        if 0 in chosen and connection.dialect == "mysql":
            # Otherwise it takes 0 for "give me an id".
            connection.execute("SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')")
        rows.insert(connection, "users", ("id", *_COLUMNS), numbered)
        ids = chosen
    else:
        rows.insert(connection, "users", _COLUMNS, values)
        owners = connection.mapping(_OWNERS, ids=given)
        ids = [owners[handle] for handle in given]
    # A thing has no handle. It was given one only so that its new id could be found.
    if things := [i for one, i in zip(people, ids, strict=True) if one.kind != PERSON]:
        connection.run(update(User).where(User.id.in_(things)).values(handle=None))
    return ids, [
        (term, user_id)
        for person, handle, user_id in zip(people, given, ids, strict=True)
        for term in text.search_terms(person.name, handle if person.kind == PERSON else None)
    ]


def refuse_if_taken_meanwhile(connection: Connection, people: Sequence[Newcomer]) -> None:
    ids = [person.id for person in people if person.id is not None]
    external_ids = [person.external_id for person in people if person.external_id]
    for what, query, values in (
        ("id", _TAKEN_IDS, ids),
        ("external id", _TAKEN_EXTERNAL_IDS, external_ids),
    ):
        for value in connection.column(query, ids=values):
            message = f"The {what} {value} was taken during the import. Run the import again."
            raise Conflict("taken", message)


def _free_handles(connection: Connection, people: Sequence[Newcomer]) -> list[str]:
    stems = [
        (one.wanted or handles.stem(one.name)) if one.kind == PERSON else secrets.token_hex(12)
        for one in people
    ]
    given, waiting = list(stems), list(range(len(people)))
    taken = set(connection.column(_HELD_HANDLES, now=clock.now()))
    first_round = True
    while waiting:
        taken.update(_handles_in_use(connection, list({given[n] for n in waiting})))
        losers = []
        for n in waiting:
            if given[n] in taken:
                own_number = people[n].id or people[n].person + 1
                suffix = own_number if first_round else secrets.randbelow(10**9)
                given[n] = handles.with_suffix(stems[n], suffix)
                losers.append(n)
            else:
                taken.add(given[n])
        waiting, first_round = losers, False
    return given


def _handles_in_use(connection: Connection, wanted: list[str]) -> list[str]:
    if connection.dialect != "sqlite":
        return connection.column(_OWNERS, ids=wanted)
    # Thousands of parameters would take a tenth of the whole import's time.
    query = "SELECT handle FROM users WHERE handle IN (SELECT value FROM json_each(:wanted))"
    return [row[0] for row in connection.execute(query, {"wanted": json.dumps(wanted)})]
