"""A wave stays the same signal while accounts join it and moderators work through it."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from follows.common import clock
from follows.db import planner
from follows.db.connection import Reader
from follows.db.models import BulkAction, BulkMember, Signal, SignalMember, User
from follows.moderation.signals import waves
from follows.moderation.signals.findings import Evidence, Finding

WHAT_IS_LEFT = "What is left of a wave whose other accounts have been dealt with."

_EARLIER = select(Signal.topic, Signal.evidence).where(Signal.kind == "wave")
# Sparing someone is a decision only once the sanction has been carried out on the others.
_WAS_SPARED = (
    select(BulkMember.user_id)
    .join(BulkAction, BulkAction.id == BulkMember.bulk_id)
    .where(BulkMember.user_id == User.id, planner.unindexed(BulkMember.state) == "spared")
    .where(BulkAction.state != "preview", BulkAction.action.in_(["suspend", "restrict"]))
)
_MEMBERS = (
    select(
        Signal.topic,
        User.id,
        SignalMember.evidence,
        User.status,
        User.created_at,
        planner.found(_WAS_SPARED.limit(1)),
    )
    .join_from(Signal, SignalMember, SignalMember.signal_id == Signal.id)
    .join(User, User.id == SignalMember.user_id)
    .where(Signal.kind == "wave")
)


class _Member(NamedTuple):
    id: int
    why: str
    status: str
    created_at: int
    spared: bool


def carried_on(reader: Reader, found: list[Finding]) -> Iterator[Finding]:
    """Yields each wave, and then what is left of earlier waves that were not found again.

    A signal is known by its `topic`. A wave takes that of the earlier wave with which it shares the
    most accounts, so that links to the signal keep working.
    """
    earlier: dict[str, list[_Member]] = defaultdict(list)
    for topic, *member in reader.rows(_MEMBERS):
        earlier[topic].append(_Member(*member))
    topic_of = {member.id: topic for topic, members in earlier.items() for member in members}
    for wave in found:
        shared = Counter(topic_of[i] for i in wave.members if topic_of.get(i) in earlier)
        topic = shared.most_common(1)[0][0] if shared else f"wave {secrets.token_hex(8)}"
        # If a wave has split in two, only the first part keeps its topic.
        earlier.pop(topic, None)
        yield wave._replace(topic=topic)
    in_a_wave = {user_id for wave in found for user_id in wave.members}
    for topic, evidence in reader.rows(_EARLIER) if earlier else ():
        if left := _remains(earlier.get(topic, []), in_a_wave):
            targets = msgspec.json.decode(evidence, type=Evidence).target_ids
            yield Finding("wave", topic, Evidence(WHAT_IS_LEFT, targets), left)


def _remains(members: list[_Member], in_a_wave: set[int]) -> dict[int, str]:
    """Returns who is left of a wave that moderators have made too small to be found again."""
    active = [member for member in members if member.status == "active"]
    if len(active) >= waves.FEWEST_ACCOUNTS:
        return {}
    new_since = clock.now() - waves.NEW_FOR_SECONDS
    return {
        member.id: member.why
        for member in active
        if member.created_at > new_since and not (member.spared or member.id in in_a_wave)
    }
