"""What `social` does as the app itself, which may do anything."""

from collections.abc import Iterable, Iterator
from typing import Any

from more_itertools import chunked
from sqlalchemy import select

from follows.accounts.callers import Actor
from follows.db.connection import sql
from follows.db.models import User
from follows.db.parameters import number
from follows.db.records import PERSON, Window
from follows.errors import Invalid, NotFound, Refused, no_such_user
from follows.graph import audiences, following, ties
from follows.hosting import people
from follows.hosting.front import Front, listed
from follows.hosting.ids import Id, text_of
from follows.hosting.records import Person, Thing, Who
from follows.hosting.results import ById, Counts, Outcome
from follows.store import reads

PAGE = 5000

_PEOPLE = (
    select(User.id, User.external_id)
    .where(User.id > number("after"), User.external_id.is_not(None), User.kind == PERSON)
    .order_by(User.id)
    .limit(PAGE)
)


def put_many(front: Front[Any], whos: Iterable[Person | Thing]) -> set[int]:
    """Returns their ids here. The host's iterable is read a part at a time."""
    user_ids: set[int] = set()
    refusals: list[Refused] = []

    def with_good_ids() -> Iterator[Person | Thing]:
        for who in whos:
            if not isinstance(who, Person | Thing):
                raise TypeError(f"Give a Person or a Thing for each, not {who!r:.60}.")
            try:
                front.ids.require_fit(who)
            except Refused as refusal:
                refusals.append(refusal)
            else:
                yield who

    for some in chunked(with_good_ids(), people.AT_ONCE):
        try:
            with front.call() as call:
                user_ids.update(user.id for user in call.find(some).values())
        except Refused as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return user_ids


def sync(front: Front[Id], whos: Iterable[Person | Thing], delete: bool) -> list[Id]:
    # These are read first, so that nobody who is made from here on can be among them.
    with front.call():
        before = dict(_all_people())
    has_a_person = False

    def noting_people() -> Iterator[Person | Thing]:
        nonlocal has_a_person
        for who in whos:
            has_a_person |= isinstance(who, Person)
            yield who

    kept = put_many(front, noting_people())
    if delete and not has_a_person:
        raise Invalid("people", "required", "The list has no people, so all would be deleted.")
    theirs = {i: front.ids.of_person(text) for i, text in before.items() if i not in kept}
    only_here = {i: host_id for i, host_id in theirs.items() if host_id is not None}
    for some in chunked(only_here if delete else (), people.AT_ONCE):
        with front.call(writes=True):
            for user in reads.stored_profiles(some).values():
                people.delete_user(user)
    return list(only_here.values())


def delete(front: Front[Any], who: Who) -> bool:
    with front.call(writes=True):
        return people.delete(who)


def follow(front: Front[Any], follower: Who, followee: Who) -> Outcome:
    with front.call(writes=True) as call:
        found = call.find([follower, followee])
        one, other = found.get(text_of(follower)), found.get(text_of(followee))
        if one is None or other is None:
            raise no_such_user()
        return following.follow(Actor(one.id, limited=False), other.id)


def counts(front: Front[Id], whos: Iterable[Who]) -> ById[Id | str, Counts]:
    whos = listed(whos)
    with front.call() as call:
        found = call.find(whos, remembered=call.page.is_request)
        shown = {
            text: Counts(user.followers_count, user.following_count)
            for text, user in found.items()
            if user.active
        }
        return call.by_id(whos, found, lambda text: shown.get(text, Counts()))


def is_blocked(front: Front[Any], one: Who, other: Who) -> bool:
    both = [front.ids.as_meant(who) for who in (one, other)]
    with front.call() as call:
        users = [user.id for user in call.find(both).values()]
        return len(users) == 2 and ties.between(users[0], users[1]).blocked


def followers(front: Front[Id], who: Who, notify: bool) -> Iterator[Id]:
    """Someone who is not there has none."""
    audience, cursor = audiences.Audience(notify=notify), None
    while True:
        with front.call() as call:
            if (user := call.find([who]).get(text_of(who))) is None:
                return
            window = Window(PAGE, cursor, counted=False)
            try:
                page = audiences.ids(people.HOST, user.id, "followers", window, audience)
            except NotFound:
                return
        found = map(front.ids.of_person, page.external_ids or ())
        yield from (one for one in found if one is not None)
        if (cursor := page.next_cursor) is None:
            return


def _all_people() -> Iterator[tuple[int, str]]:
    after = -1
    while rows := sql.rows(_PEOPLE, after=after):
        yield from rows
        after = rows[-1][0]
