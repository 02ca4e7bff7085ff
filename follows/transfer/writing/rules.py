"""Asks the rules of `graph` about a batch of imported follows, with one look at each table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from follows.db.connection import Connection
from follows.db.records import Profile
from follows.graph import rules
from follows.graph.ties import Ties
from follows.transfer.summary import LeftOut
from follows.transfer.writing.rows import Pair, present

_ENDS = "follower_id, followee_id"
_REMARKS: dict[str, tuple[LeftOut, str]] = {
    "unavailable": ("unavailable-user", "user {absent.id} is {absent.status}"),
    # Someone's old handle and their new one are two people to the source.
    "self-follow": ("self-follow", "user {follower.id} is both follower and followee"),
    "not-a-person": ("not-a-follow", "user {follower.id} is not a person, and cannot follow"),
    "blocked": ("blocked", "one of the two blocks the other"),
    "already-following": ("already-following", "the site has this follow"),
    "already-requested": ("request", "it is a request on the site, and stays one"),
    "request": ("request", "it becomes a request, as the {why}"),
}


class Edge(NamedTuple):
    pair: Pair
    time: int
    line: int
    # The source has the followee as private, so its followers are ones that were accepted.
    accepted: bool


class Judged(NamedTuple):
    follows: dict[Pair, int]
    requests: dict[Pair, int]
    # Those of the follows that are returned, on the site or in this batch.
    mutual: set[Pair]
    # The line, kind and reason of each edge that does not become a follow.
    remarks: list[tuple[int, LeftOut, str]]


def judge(connection: Connection, edges: Sequence[Edge], users: Mapping[int, Profile]) -> Judged:
    """Gives the follows and requests to make, with their times."""
    pairs = [edge.pair for edge in edges]
    both_ways = pairs + [(other, one) for one, other in pairs]
    following = present(connection, "follows", _ENDS, both_ways)
    blocks = present(connection, "blocks", "blocker_id, blocked_id", both_ways)
    archived = present(connection, "archived_follows", _ENDS, pairs)
    requested = present(connection, "follow_requests", _ENDS, pairs)
    judged = Judged({}, {}, set(), [])
    for pair, time, line, accepted in edges:
        follower, followee = users[pair[0]], users[pair[1]]
        ties = Ties(
            following=pair in following,
            requested=pair in requested,
            blocking=pair in blocks,
            blocked_by=pair[::-1] in blocks,
            archived=pair in archived,
        )
        verdict = rules.verdict(follower, followee, ties, accepted=accepted)
        if verdict == "follow":
            judged.follows[pair] = time
            following.add(pair)
            continue
        if verdict == "request":
            judged.requests[pair] = time
            requested.add(pair)
        kind, reason = _REMARKS[verdict]
        absent = followee if follower.active else follower
        why = "follower is restricted" if follower.restricted else "followee is private"
        judged.remarks.append(
            (line, kind, reason.format(follower=follower, absent=absent, why=why))
        )
    judged.mutual.update(pair for pair in judged.follows if pair[::-1] in following)
    return judged
