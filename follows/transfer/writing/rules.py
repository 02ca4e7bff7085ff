"""Asks the rules of `graph` about a batch of imported rows, with one look at each table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from follows.db.connection import Connection
from follows.db.records import Profile
from follows.graph import rules
from follows.graph.relations import BLOCK, FOLLOW, REQUEST, OneSided, Relation
from follows.graph.ties import Ties
from follows.transfer.summary import LeftOut
from follows.transfer.writing.rows import Pair, present

_REMARKS: dict[str, tuple[LeftOut, str]] = {
    "unavailable": ("unavailable-user", "user {absent.id} is {absent.status}"),
    # Someone's old handle and their new one are two people to the source.
    "self-follow": ("self-follow", "user {one.id} is at both ends"),
    "not-a-person": ("not-a-follow", "user {one.id} is not a person, and can only be followed"),
    "blocked": ("blocked", "one of the two blocks the other"),
    "already-following": ("already-following", "the site has this follow"),
    "already-requested": ("request", "it is a request on the site, and stays one"),
    "already-there": ("already-there", "the site has it"),
    "request": ("request", "it becomes a request, as the {why}"),
    "follow": ("follow", "it becomes a follow, as the followee is public"),
}


class Edge(NamedTuple):
    pair: Pair
    time: int
    line: int
    # The source has the followee as private, so its followers are ones that were accepted.
    accepted: bool
    # The source has the first user as restricted or suspended, so the row is from before that.
    predates_sanction: bool


class Judged(NamedTuple):
    # The rows to make of each relation, with their times.
    made: dict[Relation, dict[Pair, int]]
    # Those of the follows that are returned, on the site or in this batch.
    mutual: set[Pair]
    # The line, kind and reason of each edge that does not become what it was meant to.
    remarks: list[tuple[int, LeftOut, str]]


def judge(
    connection: Connection, relation: Relation, edges: Sequence[Edge], users: Mapping[int, Profile]
) -> Judged:
    pairs = [edge.pair for edge in edges]
    both_ways = pairs + [(other, one) for one, other in pairs]
    archived = present(connection, "archived_follows", FOLLOW, pairs)
    stored = {
        one: present(connection, one.model.__tablename__, one, both_ways)
        for one in {FOLLOW, REQUEST, BLOCK, relation}
    }
    judged = Judged({one: {} for one in stored}, set(), [])
    for pair, time, line, accepted, predates_sanction in edges:
        one, other = users[pair[0]], users[pair[1]]
        verdict: str
        if isinstance(relation, OneSided):
            if predates_sanction and one.status == "suspended":
                one = replace(one, status="active")
            verdict = rules.one_sided_verdict(one, other, pair in stored[relation])
        else:
            if predates_sanction and relation is FOLLOW:
                one = replace(one, restricted=False)
            ties = Ties(
                following=pair in stored[FOLLOW],
                requested=pair in stored[REQUEST],
                blocking=pair in stored[BLOCK],
                blocked_by=pair[::-1] in stored[BLOCK],
                archived=pair in archived,
            )
            verdict = rules.verdict(one, other, ties, accepted=accepted and relation is FOLLOW)
        if made := {"follow": FOLLOW, "request": REQUEST, "add": relation}.get(verdict):
            judged.made[made][pair] = time
            stored[made].add(pair)
        if made is not relation:
            is_repeat = relation is REQUEST and verdict == "already-requested"
            kind, reason = _REMARKS["already-there" if is_repeat else verdict]
            why = "follower is restricted" if one.restricted else "followee is private"
            absent = other if one.active else one
            judged.remarks.append((line, kind, reason.format(one=one, absent=absent, why=why)))
    judged.mutual.update(pair for pair in judged.made[FOLLOW] if pair[::-1] in stored[FOLLOW])
    return judged
