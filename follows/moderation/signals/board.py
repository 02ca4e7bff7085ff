"""The signals of the last scan. They are kept in SQL, so that no page load has to look for them.

A signal only points at accounts. Nothing acts on one but a moderator.
"""

import time
from dataclasses import dataclass
from typing import NamedTuple, get_args

import msgspec
from flask import current_app
from sqlalchemy import ColumnElement, delete, func, insert, select, true, update

from follows.common import clock
from follows.db import events, planner, site
from follows.db.connection import Connection, sql, write
from follows.db.models import Signal, SignalMember, User
from follows.moderation.signals import conduct, continuity, waves
from follows.moderation.signals.findings import Evidence, Finding, Kind
from follows.worker import tallies

# A scan is followed by a rest this many times as long, so it takes 2% of a core at most.
REST_FACTOR = 50
# Signals age out even when nothing happens.
LONGEST_REST_SECONDS = 10 * clock.MINUTE


class Shown(NamedTuple):
    """A stored signal, as the admin pages show it."""

    id: int
    kind: Kind
    evidence: Evidence
    found_at: int
    active_members: int


@dataclass
class _Schedule:
    """When the next scan is due. `head` is the newest event that the last one saw."""

    head: int = -1
    not_before: float = 0
    not_after: float = 0


def scan_if_due() -> None:
    schedule: _Schedule = current_app.extensions.setdefault("follows.signals", _Schedule())
    began = time.monotonic()
    if began < schedule.not_before:
        return
    # A report makes no event, so it waits for the next one or for the end of the rest.
    head = events.bounds().head
    if head != schedule.head or began > schedule.not_after:
        scan()
        ended = time.monotonic()
        schedule.head = head
        schedule.not_before = ended + min(REST_FACTOR * (ended - began), LONGEST_REST_SECONDS)
        schedule.not_after = ended + LONGEST_REST_SECONDS


def scan() -> None:
    events.number_committed()
    tallies.catch_up()
    found_waves = list(waves.find())
    in_a_wave = {user_id for wave in found_waves for user_id in wave.members}
    others = list(conduct.find(explained=in_a_wave))

    def store(connection: Connection) -> None:
        site.take_turn(connection)
        _store(connection, [*continuity.carried_on(connection, found_waves), *others], true())

    write(store)


def recount_complaints() -> None:
    """Closing reports makes no event, so no scan would follow it for minutes."""
    found = list(conduct.complaints())

    def store(connection: Connection) -> None:
        site.take_turn(connection)
        _store(connection, found, Signal.kind == "complaints")

    write(store)


def current() -> list[Shown]:
    """Returns the signals that still have an active account, waves first."""
    active = (
        select(func.count())
        .select_from(SignalMember)
        .join(User, User.id == SignalMember.user_id)
        .where(SignalMember.signal_id == Signal.id, planner.is_active())
    )
    columns = (Signal.id, Signal.kind, Signal.evidence, Signal.found_at, active.scalar_subquery())
    shown = [
        Shown(signal_id, kind, msgspec.json.decode(evidence, type=Evidence), found_at, members)
        for signal_id, kind, evidence, found_at, members in sql.rows(select(*columns))
        if members
    ]
    return sorted(shown, key=lambda one: (get_args(Kind).index(one.kind), -one.active_members))


def with_id(signal_id: int) -> Shown | None:
    return next((signal for signal in current() if signal.id == signal_id), None)


def evidence_for(user_ids: list[int]) -> dict[int, list[tuple[int, str]]]:
    """Returns each user's signals, as the signal's id and why the user is in it."""
    query = select(SignalMember.user_id, SignalMember.signal_id, SignalMember.evidence)
    found: dict[int, list[tuple[int, str]]] = {}
    for user_id, signal_id, why in sql.rows(query.where(SignalMember.user_id.in_(user_ids))):
        found.setdefault(user_id, []).append((signal_id, why))
    return found


def _store(connection: Connection, findings: list[Finding], replaced: ColumnElement[bool]) -> None:
    """Puts the findings in place of the signals that meet `replaced`. A topic keeps its id."""
    known = connection.mapping(select(Signal.topic, Signal.id).where(replaced))
    for finding in findings:
        evidence = msgspec.json.encode(finding.evidence).decode()
        if (signal_id := known.pop(finding.topic, None)) is None:
            signal_id = connection.insert(
                insert(Signal),
                topic=finding.topic,
                kind=finding.kind,
                evidence=evidence,
                found_at=clock.now(),
            )
        else:
            connection.run(update(Signal).where(Signal.id == signal_id).values(evidence=evidence))
        _replace_members(connection, signal_id, finding.members)
    connection.run(delete(Signal).where(Signal.id.in_(list(known.values()))))


def _replace_members(connection: Connection, signal_id: int, members: dict[int, str]) -> None:
    of_signal = SignalMember.signal_id == signal_id
    stored = connection.mapping(
        select(SignalMember.user_id, SignalMember.evidence).where(of_signal)
    )
    if stored != members:
        connection.run(delete(SignalMember).where(of_signal))
        rows = [
            {"signal_id": signal_id, "user_id": user_id, "evidence": why}
            for user_id, why in sorted(members.items())
        ]
        connection.run_many(insert(SignalMember), rows)
