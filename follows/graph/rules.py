"""Whether a follow, block or mute may be made. Buttons, API calls and every import ask here."""

from typing import Literal

from follows.db.records import Profile
from follows.graph.ties import Ties

Verdict = Literal[
    "unavailable", "not-a-person", "self-follow", "blocked", "already-following",
    "already-requested", "request", "follow",
]  # fmt: skip


def verdict(follower: Profile, followee: Profile, ties: Ties, *, accepted: bool = False) -> Verdict:
    """`ties` are the follower's. An import passes `accepted` if the followee agreed elsewhere."""
    if not (follower.active and followee.active):
        return "unavailable"
    if not follower.is_person:
        return "not-a-person"
    if follower.id == followee.id:
        return "self-follow"
    if ties.blocked:
        return "blocked"
    if ties.following or ties.archived:
        return "already-following"
    if ties.requested:
        return "already-requested"
    if follower.restricted or (followee.private and not accepted):
        return "request"
    return "follow"


def one_sided_verdict(
    source: Profile, target: Profile, exists: bool
) -> Literal["unavailable", "not-a-person", "self-follow", "already-there", "add"]:
    """Whether a block or a mute may be added. Its target may be suspended."""
    if not source.active or target.status == "deleted":
        return "unavailable"
    if not source.is_person:
        return "not-a-person"
    if source.id == target.id:
        return "self-follow"
    return "already-there" if exists else "add"
