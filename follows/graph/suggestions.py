"""Whom to follow: people followed by those one follows, one's own followers, then the popular."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from more_itertools import chunked
from sqlalchemy import select

from follows.accounts import directory, features
from follows.accounts.callers import Actor
from follows.db import planner
from follows.db.connection import sql
from follows.db.models import Follow, User
from follows.db.parameters import IDS
from follows.db.records import PERSON, Profile
from follows.graph import dismissals, narrowing, ties
from follows.store import list_queries, reads
from follows.store.transaction import Transaction, transactional

MOST = 50
# These bound the work, however many accounts a user follows.
RECENT_FOLLOWS = 300
MOST_FOLLOWS_READ = 8000
CANDIDATES_AT_ONCE = 128
MOST_CANDIDATES = 4 * CANDIDATES_AT_ONCE
# Following someone back is likelier than following any one friend's friend.
FOLLOWER_SCORE = 1.0
# It is likelier still if one's friends follow them too.
FOLLOWER_FACTOR = 4

Reason = Literal["followed-by", "follows-you", "popular"]

_RECENT_FOLLOWEES = list_queries.of_side(
    select(User.id, User.following_count, User.hide_lists, User.status).join_from(
        Follow, User, Follow.followee_id == User.id
    ),
    "following",
    owner="user",
).limit(RECENT_FOLLOWS)
_THEIR_FOLLOWS = (
    select(Follow.follower_id, Follow.followee_id)
    .where(Follow.follower_id.in_(IDS))
    .limit(2 * MOST_FOLLOWS_READ)
)
_POPULAR = (
    select(User.id)
    .where(User.followers_count > 0)
    .order_by(User.followers_count.desc(), User.id.desc())
    .limit(CANDIDATES_AT_ONCE)
)


class Suggestion(NamedTuple):
    user: Profile
    reason: Reason
    # Up to two of the people one follows who follow this user, and how many were found.
    via: list[Profile]
    via_count: int


def for_user(
    actor: Actor, limit: int = MOST, kind: str = PERSON, among: list[int] | None = None
) -> list[Suggestion]:
    """Suggests users, best first. Of the earlier suggestions in `among`, it keeps the valid."""
    features.require("discovery", actor)
    scores: dict[int, float] = defaultdict(float)
    via: dict[int, list[int]] = defaultdict(list)
    followees = sql.rows(_RECENT_FOLLOWEES, user=actor.id)
    weights = _weights(
        [(i, count) for i, count, hidden, status in followees if status == "active" and not hidden]
    )
    theirs = _THEIR_FOLLOWS
    if kind != PERSON:
        theirs = theirs.where(narrowing.of_kind(Follow.followee_id, kind))
    for source_id, candidate_id in sql.rows(theirs, ids=list(weights)) if weights else ():
        scores[candidate_id] += weights[source_id]
        via[candidate_id].append(source_id)
    followers = list_queries.members_query("followers")
    for _, _, mutual, follower_id, _ in sql.rows(followers, owner=actor.id, limit=RECENT_FOLLOWS):
        if not mutual and kind == PERSON:
            scores[follower_id] = FOLLOWER_SCORE + FOLLOWER_FACTOR * scores[follower_id]

    known = {actor.id, *(row[0] for row in followees)}
    ranked = sorted(scores.keys() - known, key=lambda i: (-scores[i], i))[:MOST_CANDIDATES]
    chosen = []
    for candidates in _batches(ranked, known, kind) if among is None else [among]:
        chosen += _suitable(actor.id, candidates, kind)
        if len(chosen) >= limit:
            break
    named = reads.profiles(i for user, _ in chosen[:limit] for i in via[user.id][:2])
    return [
        Suggestion(
            user,
            _reason(follows_you, via[user.id]),
            [named[i] for i in via[user.id][:2]],
            len(via[user.id]),
        )
        for user, follows_you in chosen[:limit]
    ]


@transactional
def dismiss(tx: Transaction, actor: Actor, suggested_id: int) -> None:
    features.require("discovery", actor)
    tx.active_pair(actor.id, suggested_id)
    dismissals.add(tx, actor.id, suggested_id)


def _weights(sources: list[tuple[int, int]]) -> dict[int, float]:
    """Someone who follows few says more by each follow, and costs less to read."""
    weights, budget = {}, MOST_FOLLOWS_READ
    for user_id, following_count in sorted(sources, key=lambda source: source[1]):
        if 0 < following_count <= budget:
            weights[user_id] = following_count**-0.5
            budget -= following_count
    return weights


def _batches(ranked: list[int], known: set[int], kind: str) -> Iterator[list[int]]:
    yield from chunked(ranked, CANDIDATES_AT_ONCE)
    seen = known.union(ranked)
    popular = _POPULAR.where(planner.is_active(), directory.of_kind(kind))
    yield [i for i in sql.column(popular) if i not in seen]


def _suitable(user_id: int, candidate_ids: list[int], kind: str) -> list[tuple[Profile, bool]]:
    """Returns the candidates who may be suggested, each with whether they follow the user."""
    if not candidate_ids:
        return []
    dismissed = dismissals.among(user_id, candidate_ids)
    users = reads.stored_profiles(candidate_ids)
    return [
        (users[i], standing.followed_by)
        for i, standing in ties.with_each(user_id, candidate_ids).items()
        if not (standing.following or standing.requested or standing.blocked or standing.archived)
        and not (standing.muting or i in dismissed)
        and users[i].active
        and users[i].kind == kind
        and not (users[i].restricted or users[i].unlisted)
    ]


def _reason(follows_you: bool, via: list[int]) -> Reason:
    if follows_you:
        return "follows-you"
    return "followed-by" if via else "popular"
