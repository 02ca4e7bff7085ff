"""How two users stand to each other, as far as the viewer may be told."""

from collections.abc import Sequence
from typing import NamedTuple

from follows.accounts.callers import Caller
from follows.db.records import Profile
from follows.graph import ties, visibility
from follows.graph.ties import Ties
from follows.store import reads

MOST_AT_ONCE = 200


class Relationship(NamedTuple):
    other: Profile
    ties: Ties


def is_following(
    viewer: Caller, follower_id: int, followee_id: int
) -> tuple[Profile, Profile, bool]:
    follower, followee, following = reads.pair(follower_id, followee_id)
    visibility.require_pair(viewer, follower, followee)
    return follower, followee, following


def between(viewer: Caller, user_id: int, other_id: int) -> Relationship:
    if viewer.speaks_for(user_id):
        reads.active_profile(user_id)
        return Relationship(reads.active_profile(other_id), ties.between(user_id, other_id))
    # Others learn of follows only, and Redis knows those.
    _, other, following = is_following(viewer, user_id, other_id)
    _, _, followed_by = reads.pair(other_id, user_id)
    return Relationship(other, Ties(following=following, followed_by=followed_by))


def with_each(viewer: Caller, user_id: int, other_ids: Sequence[int]) -> dict[int, Relationship]:
    """Leaves out users who are not there, and those of whom the viewer may not be told."""
    user = reads.active_profile(user_id)
    others = [other for other in reads.profiles(other_ids).values() if other.active]
    if not visibility.may_see_lists(viewer, user):
        ids = [other.id for other in others]
        own = ties.with_each(viewer.user.id, ids) if viewer.user else {}
        others = [
            other for other in others if visibility.may_see_lists(viewer, other, own.get(other.id))
        ]
    standing = ties.with_each(user_id, [other.id for other in others])
    return {other.id: Relationship(other, standing[other.id]) for other in others}
