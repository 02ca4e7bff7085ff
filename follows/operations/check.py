"""Compares counters, mutual states and Redis with the rows. Safe on a live site."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import case, exists, func, select, update
from sqlalchemy.orm import aliased

from follows.cache import inspection
from follows.cache.helper import LIST_CAPACITY, Cache, current_cache
from follows.db.connection import Reader, snapshot, sql
from follows.db.models import MUTUAL, ONE_WAY, Follow, User
from follows.db.parameters import IDS, number
from follows.db.records import SIDES, Profile
from follows.store import list_queries, reads
from follows.store.transaction import Transaction, transactional

BATCH = 500
# Redis may be this far behind SQL without being wrong.
CACHE_GRACE_SECONDS = 2.0

_Reverse = aliased(Follow, name="reverse_follow")
_RETURNED = exists().where(
    _Reverse.follower_id == Follow.followee_id, _Reverse.followee_id == Follow.follower_id
)
_TRUE_STATE = case((_RETURNED, MUTUAL), else_=ONE_WAY)
_USER_IDS = select(User.id).where(User.id > number("after")).order_by(User.id).limit(BATCH)
_FOLLOWERS = (
    select(Follow.followee_id, func.count())
    .where(Follow.followee_id.in_(IDS))
    .group_by(Follow.followee_id)
)
_FOLLOWING = (
    select(Follow.follower_id, func.count())
    .where(Follow.follower_id.in_(IDS))
    .group_by(Follow.follower_id)
)
_COUNTS = {"followers": _FOLLOWERS, "following": _FOLLOWING, "mutuals": _FOLLOWING.where(_RETURNED)}
_WRONG_STATES = select(Follow.follower_id, Follow.followee_id, _TRUE_STATE).where(
    Follow.follower_id.in_(IDS), Follow.state != _TRUE_STATE
)


class Difference(NamedTuple):
    user_id: int
    description: str


def user_id_batches() -> Iterator[list[int]]:
    after = -1
    while batch := sql.column(_USER_IDS, after=after):
        yield batch
        after = batch[-1]


def stored_differences(user_ids: list[int]) -> list[Difference]:
    differences = []
    with snapshot() as reader:
        users = reads.stored_profiles(user_ids, reader)
        for side in SIDES:
            counted = reader.mapping(_COUNTS[side], ids=user_ids)
            differences += [
                Difference(
                    i, f"{side}_count is {user.count(side)}, but there are {counted.get(i, 0)}"
                )
                for i, user in users.items()
                if user.count(side) != counted.get(i, 0)
            ]
        for follower_id, followee_id, state in reader.rows(_WRONG_STATES, ids=user_ids):
            truth = (
                "mutual, but marked one-way" if state == MUTUAL else "one-way, but marked mutual"
            )
            differences.append(
                Difference(follower_id, f"the follow of user {followee_id} is {truth}")
            )
    return differences


def cache_differences() -> list[Difference]:
    """An entry that is merely behind is a write on its way, unless it stays behind."""
    cache = current_cache()
    if cache is None:
        return []
    differences: list[Difference] = []
    behind: dict[int, int] = {}
    for user_ids in user_id_batches():
        for cached in inspection.believed(cache, user_ids):
            user_id = cached.profile.id
            with snapshot() as reader:
                stored = reads.stored_profiles([user_id], reader)[user_id]
                if cached.profile.version < stored.version:
                    behind[user_id] = stored.version
                elif part := _differing_part(reader, cached, stored):
                    differences.append(Difference(user_id, f"the {part} in Redis is wrong"))
    return differences + _still_behind(cache, behind)


def _differing_part(reader: Reader, cached: inspection.CachedUser, stored: Profile) -> str | None:
    if cached.profile != stored:
        return "profile"
    for side, whole, members in cached.lists:
        newest = list_queries.newest_members(stored, side, LIST_CAPACITY + 1, reader) or []
        if members != (newest if whole else newest[: len(members)]):
            return f"{side} list"
    return None


def _still_behind(cache: Cache, versions: dict[int, int]) -> list[Difference]:
    if versions:
        time.sleep(CACHE_GRACE_SECONDS)
    return [
        Difference(cached.profile.id, "the entry in Redis is out of date")
        for cached in inspection.believed(cache, list(versions))
        if cached.profile.version < versions[cached.profile.id]
    ]


@transactional
def repair(tx: Transaction, user_id: int) -> None:
    """Recounts under the lock of the user."""
    followees = [row[1] for row in tx.rows(_WRONG_STATES, ids=[user_id])]
    tx.lock(user_id, *followees)
    for _, followee_id, state in tx.rows(_WRONG_STATES, ids=[user_id]):
        pair = (Follow.follower_id == user_id) & (Follow.followee_id == followee_id)
        tx.run(update(Follow).where(pair).values(state=state))
    for side in SIDES:
        count = tx.mapping(_COUNTS[side], ids=[user_id]).get(user_id, 0)
        setattr(tx.users[user_id], f"{side}_count", count)
    for changed_id in {user_id, *followees}:
        tx.drop_from_cache.add(changed_id)
        tx.record("user.updated", changed_id)
