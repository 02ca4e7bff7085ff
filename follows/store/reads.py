"""Reads that Redis answers when it can, and SQL otherwise. Both give the same result."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from sqlalchemy import select

from follows.cache.helper import LIST_CAPACITY, Cache, FillPermit, current_cache
from follows.common import metrics
from follows.db.connection import Reader, sql
from follows.db.models import Follow, User
from follows.db.parameters import IDS, number
from follows.db.records import LARGEST_ID, PROFILE_COLUMNS, Entry, Page, Profile, Side, Window
from follows.errors import no_such_user
from follows.store import list_queries

T = TypeVar("T")

PROFILE = select(*PROFILE_COLUMNS).where(User.id == number("user"))
PROFILES = select(*PROFILE_COLUMNS).where(User.id.in_(IDS))
_FOLLOWS = (
    select(Follow.id)
    .where(Follow.follower_id == number("follower"), Follow.followee_id == number("followee"))
    .exists()
)
PAIR = select(*PROFILE_COLUMNS, _FOLLOWS).where(
    User.id.in_([number("follower"), number("followee")])
)


def active_profile(user_id: int) -> Profile:
    if current_cache():
        return _require_active(profiles([user_id]).get(user_id))
    return _require_active(stored_profile(user_id))


def profiles(user_ids: Iterable[int]) -> dict[int, Profile]:
    """Returns those of the users who exist, whatever their status."""
    wanted = [user_id for user_id in dict.fromkeys(user_ids) if _can_be_an_id(user_id)]
    cache = current_cache()
    if cache is None or not wanted:
        return stored_profiles(wanted)
    found, permit = cache.profiles(wanted)
    if len(found) == len(wanted):
        metrics.CACHE_HITS.inc()
        return found
    metrics.CACHE_MISSES.inc()
    loaded = stored_profiles([user_id for user_id in wanted if user_id not in found])
    cache.fill_profiles(permit, loaded)
    return found | loaded


def page(user_id: int, side: Side, window: Window) -> tuple[Profile, Page]:
    """Returns an active user, and a page of one of their lists."""
    cached = _from_list(user_id, side, lambda cache: cache.page(user_id, side, window))
    if cached:
        owner, entries = cached
        _require_active(owner)
        _add_missing_cards(entries)
        return owner, Page.cut(entries, owner.count(side), window)
    owner = _require_active(stored_profile(user_id))
    found = list_queries.page(owner, side, window)
    setattr(owner, f"{side}_count", found.count)
    return owner, found


def pair(follower_id: int, followee_id: int) -> tuple[Profile, Profile, bool]:
    """Returns two active users, and whether the first follows the second."""
    if not (_can_be_an_id(follower_id) and _can_be_an_id(followee_id)):
        raise no_such_user()
    if found := _from_membership(follower_id, "following", followee_id):
        return found
    if found := _from_membership(followee_id, "followers", follower_id):
        return found[1], found[0], found[2]
    rows = sql.rows(PAIR, follower=follower_id, followee=followee_id)
    users = {row[0]: Profile(*row[:-1]) for row in rows}
    return (
        _require_active(users.get(follower_id)),
        _require_active(users.get(followee_id)),
        bool(rows[0][-1]),
    )


def stored_profile(user_id: int) -> Profile | None:
    row = sql.first(PROFILE, user=user_id) if _can_be_an_id(user_id) else None
    return Profile(*row) if row else None


def stored_profiles(user_ids: list[int], reader: Reader = sql) -> dict[int, Profile]:
    rows = reader.rows(PROFILES, ids=user_ids) if user_ids else []
    return {row[0]: Profile(*row) for row in rows}


def _from_membership(
    user_id: int, side: Side, other_id: int
) -> tuple[Profile, Profile, bool] | None:
    found = _from_list(user_id, side, lambda cache: cache.member(user_id, side, other_id))
    if found is None:
        return None
    user, present, other = found
    return (
        _require_active(user),
        _require_active(other) if other else active_profile(other_id),
        present,
    )


def _from_list(
    user_id: int, side: Side, read: Callable[[Cache], T | FillPermit | None]
) -> T | None:
    """Reads from a cached list, filling it first if that falls to this caller."""
    cache = current_cache()
    if cache is None or not _can_be_an_id(user_id):
        return None
    answer = read(cache)
    hit = answer is not None and not isinstance(answer, FillPermit)
    (metrics.CACHE_HITS if hit else metrics.CACHE_MISSES).inc()
    if isinstance(answer, FillPermit):
        owner = _require_active(stored_profile(user_id))
        members = list_queries.newest_members(owner, side, LIST_CAPACITY)
        if members is None:
            return None
        cache.fill_list(answer, owner, side, members)
        answer = read(cache)
    return None if isinstance(answer, FillPermit) else answer


def _add_missing_cards(entries: list[Entry]) -> None:
    """A card that Redis lacks comes as its id alone, which reads as a deleted user's."""
    missing = [entry for entry in entries if entry.card.status == "deleted"]
    if missing:
        found = profiles(entry.card.id for entry in missing)
        for entry in missing:
            entry.card = found.get(entry.card.id, entry.card)


def _require_active(user: Profile | None) -> Profile:
    if user is None or user.status != "active":
        raise no_such_user()
    return user


def _can_be_an_id(user_id: int) -> bool:
    return 0 <= user_id <= LARGEST_ID
