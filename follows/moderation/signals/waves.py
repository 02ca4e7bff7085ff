"""Waves: many new accounts that follow the same targets, and little else.

From an account that many newcomers follow, it goes back and forth: the targets are those that a
good share of the group follows, and the group is those who follow a good share of the targets.
So it does not matter if each account follows only some targets, and a few others as cover.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from more_itertools import chunked
from sqlalchemy import select, union_all

from follows.common import clock
from follows.db import planner
from follows.db.connection import sql
from follows.db.models import Follow, User
from follows.db.parameters import IDS
from follows.db.records import PERSON
from follows.moderation.signals.findings import Evidence, Finding

NEW_FOR_SECONDS = 7 * clock.DAY
FEWEST_ACCOUNTS = 20
FEWEST_TARGETS = 4
# A target is followed by this share of the group, and a member follows this share of the targets.
SHARE = 0.25
# At least this share of the people whom a member follows are targets.
FOCUS = 0.5
ROUNDS = 3
# These bound the work. A larger wave shows its newest part first.
MOST_ACCOUNTS = 30_000
MOST_FOLLOWS = 500_000
MOST_SEEDS = 25
READ_AT_ONCE = 256

Following = dict[int, list[int]]

_FOLLOWS_OF = select(Follow.follower_id, Follow.followee_id).where(Follow.follower_id.in_(IDS))

# These are two ranges of an index, whereas "not equal" would read every person.
_THINGS = union_all(
    *(select(User.id).where(far) for far in (User.kind < PERSON, User.kind > PERSON))
)


def find() -> Iterator[Finding]:
    following = _newcomers()
    popularity, tried = _popularity(following.values()), set[int]()
    for _ in range(MOST_SEEDS):
        seeds = (i for i, n in popularity.most_common(MOST_SEEDS) if n >= SHARE * FEWEST_ACCOUNTS)
        if (seed := next((i for i in seeds if i not in tried), None)) is None:
            return
        tried.add(seed)
        targets, hits = _grow(seed, following)
        if len(hits) >= FEWEST_ACCOUNTS:
            yield _finding(targets, hits, following)
            following = {i: followed for i, followed in following.items() if i not in hits}
            popularity = _popularity(following.values())


def _grow(seed: int, following: Following) -> tuple[list[int], dict[int, int]]:
    """Returns the targets, most followed first, and how many of them each member follows."""
    hits = {i: 1 for i, followed in following.items() if seed in followed}
    for _ in range(ROUNDS):
        counts = _popularity(following[i] for i in hits)
        targets = {i for i, n in counts.items() if n >= max(SHARE * len(hits), 2)}
        if len(targets) < FEWEST_TARGETS:
            return [], {}
        fewest = max(SHARE * len(targets), FEWEST_TARGETS)
        hits = {
            i: n
            for i, followed in following.items()
            if (n := len(targets.intersection(followed))) >= fewest and n >= FOCUS * len(followed)
        }
    return sorted(targets, key=lambda i: (-counts[i], i)), hits


def _finding(targets: list[int], hits: dict[int, int], following: Following) -> Finding:
    typical = sorted(hits.values())[len(hits) // 2]
    summary = (
        f"{len(hits):,} accounts, all under a week old, follow the same {len(targets):,} people"
        + ("." if typical == len(targets) else f", about {typical:,} of them each.")
    )
    members = {
        i: f"Follows {n:,} of the {len(targets):,} targets, and {len(following[i]):,} people in all"
        for i, n in hits.items()
    }
    return Finding("wave", f"wave {min(hits)}", Evidence(summary, targets[:100]), members)


def _popularity(lists: Iterable[list[int]]) -> Counter[int]:
    return Counter(chain.from_iterable(lists))


def _newcomers() -> Following:
    newest = (
        select(User.id, User.following_count)
        .where(User.created_at > clock.now() - NEW_FOR_SECONDS, planner.is_active())
        .where(planner.unindexed(User.following_count) >= FEWEST_TARGETS)
        .order_by(User.created_at.desc(), User.id.desc())
        .limit(MOST_ACCOUNTS)
    )
    following: Following = {}
    budget = MOST_FOLLOWS
    for user_id, count in sql.rows(newest):
        if count <= budget:
            following[user_id] = []
            budget -= count
    # To save memory, all follows of one target share one int object.
    shared: dict[int, int] = {}
    # Things are left out: honest newcomers pick the same topics, and a bot could use them as cover.
    things = set(sql.column(_THINGS)) if following else set()
    for ids in chunked(following, READ_AT_ONCE):
        for follower, followee in sql.rows(_FOLLOWS_OF, ids=ids):
            if followee not in things:
                following[follower].append(shared.setdefault(followee, followee))
    return following
