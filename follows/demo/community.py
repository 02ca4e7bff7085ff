"""Fills an empty site with four weeks of made-up life, ending in a night of spam.

Everything goes through the site's own rules, with the clock of one transaction set back.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from follows.accounts import users
from follows.accounts.callers import Actor
from follows.accounts.users import NewUser
from follows.common import clock
from follows.db import events
from follows.demo import cast
from follows.graph import edges, following, one_sided
from follows.graph.relations import BLOCK
from follows.moderation import reports
from follows.moderation.signals import board
from follows.store import reads
from follows.store.transaction import Transaction, transactional
from follows.worker import tallies

# With the topics, which come right after the leads.
USERS = 300
TOPIC_IDS = range(len(cast.LEADS) + 1, len(cast.LEADS) + 1 + len(cast.TOPICS))
WAVE = 60
# Within the 30 days that events are kept, so that /events can be read from the start.
AGE = 28 * clock.DAY

# How long ago, and what happened.
Happening = tuple[int, Callable[[Transaction], object]]


def ensure_populated() -> None:
    if reads.stored_profile(1) is None:
        _live_through(sorted(_story(random.Random(1)), key=lambda happening: -happening[0]))
        events.number_committed()
        while tallies.catch_up():
            pass
        board.scan()


@transactional
def _live_through(tx: Transaction, story: list[Happening]) -> None:
    present = tx.now
    for ago, happen in story:
        tx.now = present - ago
        happen(tx)
    tx.drop_from_cache.update(tx.users)


def _story(chance: random.Random) -> Iterator[Happening]:
    """Ids are given in order of arrival, from 1."""
    joined = {i: 8 * clock.HOUR + int(AGE * (1 - (i / USERS) ** 2)) for i in range(1, USERS + 1)}
    for user_id, person in enumerate(_people(chance), 1):
        yield joined[user_id], partial(users.add, new=person)
    stars = chance.sample(range(TOPIC_IDS.stop, 60), 10)
    for follower_id, followee_id in [*_friendships(chance, stars), *_interests(chance)]:
        ago = chance.randrange(min(joined[follower_id], joined[followee_id]))
        yield ago, partial(_follow, follower_id, followee_id)
        if chance.random() < 0.04:
            yield chance.randint(0, ago), partial(_unfollow, follower_id, followee_id)
    yield from _night_of_spam(chance, stars)


def _people(chance: random.Random) -> Iterator[NewUser]:
    yield from cast.LEADS
    yield from cast.TOPICS
    plain = [f"{first} {last}" for first in cast.FIRST_NAMES for last in cast.LAST_NAMES]
    names = chance.sample(plain, USERS - TOPIC_IDS[-1] - len(cast.UNUSUAL_NAMES))
    for name in cast.UNUSUAL_NAMES:
        names.insert(chance.randrange(60, len(names)), name)
    for user_id, name in enumerate(names, TOPIC_IDS.stop):
        bio = chance.choice([*cast.COMMUNITIES[user_id % len(cast.COMMUNITIES)], ""])
        yield NewUser(name, bio=bio, private=user_id > 60 and chance.random() < 0.06)


def _friendships(chance: random.Random, stars: list[int]) -> list[tuple[int, int]]:
    everyone, leads = range(1, USERS + 1), len(cast.LEADS)
    pairs = set()
    for one in everyone:
        neighbours = everyone[(one - 1) % len(cast.COMMUNITIES) :: len(cast.COMMUNITIES)]
        friends = chance.sample(neighbours, 24 if one <= leads else chance.randint(2, 10))
        for other in friends + chance.sample(everyone, 2):
            pairs |= {(one, other), (other, one)} if chance.random() < 0.45 else {(other, one)}
        pairs |= {(one, star) for n, star in enumerate(stars, 1) if chance.random() < 0.6 / n}
    of_people = (pair for pair in pairs if set(pair).isdisjoint(TOPIC_IDS))
    return sorted((a, b) for a, b in of_people if a != b and max(a, b) > leads)


def _interests(chance: random.Random) -> Iterator[tuple[int, int]]:
    """Most follow their own community's topic, and a few another."""
    for one in range(1, USERS + 1):
        own = TOPIC_IDS[one % len(TOPIC_IDS)]
        for topic in TOPIC_IDS if one not in TOPIC_IDS else ():
            if chance.random() < (0.8 if topic == own else 0.06):
                yield one, topic


def _night_of_spam(chance: random.Random, targets: list[int]) -> Iterator[Happening]:
    bots = range(USERS + 1, USERS + 1 + WAVE)
    for bot, ago in zip(bots, count(7 * clock.HOUR, -3 * clock.MINUTE)):
        name = f"{chance.choice(cast.WAVE_NAMES)} {chance.randrange(1000, 9999)}"
        yield ago, partial(users.add, new=NewUser(name, bio=cast.WAVE_BIO))
        for target in targets:
            yield ago - 1, partial(_follow, bot, target)
    churner = bots[-1] + 1
    yield 3 * clock.HOUR, partial(users.add, new=NewUser("Growth Guru", bio="Follow for follow!"))
    for other in range(TOPIC_IDS.stop, TOPIC_IDS.stop + 55):
        yield 2 * clock.HOUR - other, partial(_follow, churner, other)
        yield clock.HOUR - other, partial(_unfollow, churner, other)
    complaints: list[tuple[int, int, reports.Category, str]] = [
        (targets[0], bots[0], "spam", "Dozens like this one followed me overnight."),
        (targets[1], bots[0], "spam", ""),
        (targets[2], bots[0], "spam", "It offers to make me rich."),
        (targets[3], churner, "other", "Follows and unfollows, to get attention."),
    ]
    for minutes, (reporter, reported, category, comment) in zip(count(50, -9), complaints):
        file = partial(reports.create, category=category, comment=comment, block=False)
        yield (
            minutes * clock.MINUTE,
            partial(file, actor=Actor(reporter, limited=False), user_id=reported),
        )
    yield (
        clock.MINUTE,
        partial(one_sided.create, relation=BLOCK, actor=Actor(targets[3]), other_id=churner),
    )


def _follow(follower_id: int, followee_id: int, tx: Transaction) -> None:
    following.create(tx, Actor(follower_id, limited=False), followee_id)


def _unfollow(follower_id: int, followee_id: int, tx: Transaction) -> None:
    edges.end(tx, follower_id, followee_id, "unfollow")
