"""Whether a follow may be made. Buttons, API calls, batches and every import ask here."""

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
