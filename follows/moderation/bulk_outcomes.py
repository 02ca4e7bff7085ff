"""What a bulk action and its undo really did, counted from the states of its members.

A member's state tells its whole past, so the pages and the audit log need no numbers of their own:

    spared        taken out of the preview
    pending       waits for the run
    skipped       the run found nothing to do, or was undone before it got there
    applied       changed by the run, and `settled` once its follows have moved
    superseded    changed by the run, but a later decision has taken its place
    reverted      changed back by the undo, and `restored` once its follows have moved
    keeping       changed by the run, but out of the undo's reach, and `kept` once settled
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import func, select

from follows.db.connection import sql
from follows.db.models import BulkMember

IN_FORCE = ("applied", "settled")
REVERTED = ("reverted", "restored")
NOT_REVERTED = ("superseded", "keeping", "kept")
CHANGED = (*IN_FORCE, *REVERTED, *NOT_REVERTED)
LEFT_OUT = ("spared", "skipped")

Fate = Literal["spared", "waiting", "left-alone", "changed", "decided-since", "changed-back"]

FATES: dict[str, Fate] = {
    "spared": "spared",
    "pending": "waiting",
    "skipped": "left-alone",
    **dict.fromkeys(IN_FORCE, "changed"),
    **dict.fromkeys(NOT_REVERTED, "decided-since"),
    **dict.fromkeys(REVERTED, "changed-back"),
}


class Tally(Struct):
    """Accounts that a bulk action or its undo changed, left alone, and has yet to reach."""

    changed: int
    left_alone: int
    waiting: int


class Outcome(NamedTuple):
    spared: int
    run: Tally
    # Until the action is undone, this says what an undo would find.
    undo: Tally


def of(bulk_ids: Collection[int]) -> dict[int, Outcome]:
    """Counts the outcome of each of these bulk actions."""
    query = (
        select(BulkMember.bulk_id, BulkMember.state, func.count())
        .where(BulkMember.bulk_id.in_(bulk_ids))
        .group_by(BulkMember.bulk_id, BulkMember.state)
    )
    fates: dict[int, Counter[Fate]] = defaultdict(Counter)
    for bulk_id, state, members in sql.rows(query) if bulk_ids else ():
        fates[bulk_id][FATES[state]] += members
    return {bulk_id: _outcome(fates[bulk_id]) for bulk_id in bulk_ids}


def _outcome(fates: Counter[Fate]) -> Outcome:
    undo = Tally(fates["changed-back"], fates["decided-since"], fates["changed"])
    ever_changed = undo.changed + undo.left_alone + undo.waiting
    run = Tally(ever_changed, fates["left-alone"], fates["waiting"])
    return Outcome(fates["spared"], run, undo)
