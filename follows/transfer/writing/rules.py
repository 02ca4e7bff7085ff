"""What becomes of imported follows on a site that has users of its own."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from follows.db.connection import Connection, Row
from follows.transfer.summary import LeftOut
from follows.transfer.writing.rows import Pair, for_ids, present

_ENDS = "follower_id, followee_id"
_STANDINGS = "SELECT id, status, private, restricted FROM users WHERE id IN {ids} ORDER BY id"
# The locks of `store.transaction`, in the same order.
_LOCK = {"sqlite": "", "mysql": "FOR UPDATE", "postgresql": "FOR NO KEY UPDATE"}


class Edge(NamedTuple):
    follower_id: int
    followee_id: int
    time: int
    line: int
    # The source has the followee as private, so its followers are ones that were accepted.
    accepted: bool

    @property
    def pair(self) -> Pair:
        return self.follower_id, self.followee_id

    @property
    def reverse(self) -> Pair:
        return self.followee_id, self.follower_id


class Verdict(NamedTuple):
    follows: list[Edge]
    requests: list[Edge]
    # The line, kind and reason of each edge that does not become a follow.
    remarks: list[tuple[int, LeftOut, str]]
    # The site's follows between the same people, in either direction.
    existing: set[Row]


class _Standing(NamedTuple):
    status: str = "active"
    private: bool = False
    restricted: bool = False


def judge(connection: Connection, edges: Sequence[Edge], locking: bool) -> Verdict:
    """With `locking`, all their users are locked first, so that the verdict holds."""
    pairs = [edge.pair for edge in edges]
    query = f"{_STANDINGS} {_LOCK[connection.dialect] if locking else ''}"
    standings = for_ids(connection, query, sorted(set(chain.from_iterable(pairs))))
    ordinary = _Standing()
    unusual = {row[0]: _Standing(*row[1:]) for row in standings if row[1:] != ordinary}
    both_ways = pairs + [edge.reverse for edge in edges]
    existing = present(connection, "follows", _ENDS, both_ways)
    blocks = present(connection, "blocks", "blocker_id, blocked_id", both_ways)
    archived = present(connection, "archived_follows", _ENDS, pairs)
    requested = present(connection, "follow_requests", _ENDS, pairs)
    verdict = Verdict([], [], [], existing)
    seen: set[Pair] = set()

    def obstacle(edge: Edge, pair: Pair) -> tuple[LeftOut, str] | None:
        follower, followee = unusual.get(pair[0], ordinary), unusual.get(pair[1], ordinary)
        for user_id, user in ((pair[0], follower), (pair[1], followee)):
            if user.status != "active":
                return "unavailable-user", f"user {user_id} is {user.status}"
        # Someone's old handle and their new one are two people to the source.
        if edge.follower_id == edge.followee_id:
            return "self-follow", f"user {edge.follower_id} is both follower and followee"
        if pair in existing or pair in archived or pair in seen:
            return "already-following", "the site has this follow"
        if pair in blocks or edge.reverse in blocks:
            return "blocked", "one of the two blocks the other"
        if pair in requested:
            return "request", "it is a request on the site, and stays one"
        seen.add(pair)
        if follower.restricted or (followee.private and not edge.accepted):
            verdict.requests.append(edge)
            why = "follower is restricted" if follower.restricted else "followee is private"
            return "request", f"it becomes a request, as the {why}"
        return None

    for edge, pair in zip(edges, pairs, strict=True):
        if found := obstacle(edge, pair):
            verdict.remarks.append((edge.line, *found))
        else:
            verdict.follows.append(edge)
    return verdict
