"""One of a host's users, who sees and may do just what they would on the pages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any, Generic, Literal, get_args, overload

from more_itertools import chunked
from sqlalchemy import ColumnElement, SQLColumnExpression

from follows.accounts import callers, write_rate
from follows.accounts.callers import VISITOR, Actor, Caller
from follows.common.clock import as_datetime
from follows.db.records import Profile
from follows.errors import Invalid, NotFound, no_such_user
from follows.graph import (
    following,
    notices,
    one_sided,
    private_lists,
    relationships,
    requests,
    suggestions,
)
from follows.graph.relations import BLOCK, MUTE
from follows.hosting import feeds, lists, people
from follows.hosting.feeds import Item
from follows.hosting.front import Call, Front, listed
from follows.hosting.ids import Id, text_of
from follows.hosting.lists import ListName, ListOfPeople
from follows.hosting.records import HostId, Person, Who
from follows.hosting.results import ById, Notice, Outcome, Page, Relationship, Suggestion
from follows.moderation import reports
from follows.provisioning import stand_ins
from follows.web.api.paging import as_cursor
from follows.web.auth.host import suspended

# A signed-in user whom Follows has not met. No row has this id, so they have no relationships.
_NEWCOMER = Profile(-1, status="active")
_TIES = [field.name for field in fields(Relationship)]
_STRANGERS = Relationship()


class Me(Generic[Id]):
    """It holds only the id, so it is cheap to make and never out of date."""

    def __init__(self, front: Front[Id], who: Person | HostId | None) -> None:
        self._front, self._who = front, who

    def follow(self, who: Who, *, notify: bool | None = None) -> Outcome:
        """Follows, or asks to. `notify` sets the bell, even on a repeat."""
        with self._acting(who) as (actor, other_id):
            return following.follow(actor, other_id, notify)

    def unfollow(self, who: Who) -> bool:
        """Returns whether there was a follow or a request."""
        return self._if_there(following.unfollow, who)

    def block(self, who: Who) -> bool:
        """Returns whether the block is new."""
        with self._acting(who) as (actor, other_id):
            return one_sided.add(BLOCK, actor, other_id)

    def unblock(self, who: Who) -> bool:
        """Returns whether there was a block."""
        return self._if_there(partial(one_sided.remove, BLOCK), who)

    def mute(self, who: Who) -> bool:
        """Returns whether the mute is new."""
        with self._acting(who) as (actor, other_id):
            return one_sided.add(MUTE, actor, other_id)

    def unmute(self, who: Who) -> bool:
        """Returns whether there was a mute."""
        return self._if_there(partial(one_sided.remove, MUTE), who)

    def accept(self, who: Who) -> bool:
        """Returns whether there was a request."""
        return self._if_there(requests.accept, who)

    def decline(self, who: Who) -> bool:
        """Returns whether there was a request."""
        return self._if_there(requests.decline, who)

    def remove_follower(self, who: Who) -> bool:
        """Returns whether they were a follower."""
        return self._if_there(following.remove_follower, who)

    def report(
        self, who: Who, category: reports.Category, comment: str | None = "", *, block: bool = False
    ) -> int:
        """Reports them to the moderators, and returns the report's id."""
        if category not in (categories := get_args(reports.Category)):
            raise Invalid("category", "invalid", f"A category is one of {', '.join(categories)}.")
        with self._acting(who) as (actor, other_id):
            return reports.file(actor, other_id, category, comment or "", block=block)

    def is_following(self, who: Who) -> bool:
        with self._asking([who]) as (_, viewer, found):
            if viewer.user is None or (other := found.get(text_of(who))) is None:
                return False
            try:
                return relationships.is_following(viewer, viewer.user.id, other.id)[2]
            except NotFound:
                return False

    def relationships(self, ids: Iterable[Who]) -> ById[Id | str, Relationship]:
        """How this user stands to each of them."""
        whos, standing = listed(ids), {}
        with self._asking(whos) as (call, viewer, found):
            user = viewer.user or _NEWCOMER
            texts = {other.id: text for text, other in found.items()}
            for some in chunked(texts, people.AT_ONCE) if user is not _NEWCOMER else ():
                for other, ties in relationships.with_each(viewer, user.id, some).values():
                    standing[texts[other.id]] = Relationship(*(getattr(ties, n) for n in _TIES))
            return call.by_id(whos, found, lambda text: standing.get(text, _STRANGERS))

    def feed_filter(
        self, column: SQLColumnExpression[Any], *, own: bool = False
    ) -> ColumnElement[bool]:
        """The condition that the column names someone whom this user follows and has not muted.

        `own` adds the user. The ids are read now, so ask again for each query.
        """
        return feeds.condition(self._front, self._who, column, own)

    def can_see(self, author: Who) -> bool:
        """Whether this user may open the author's page, or one of their posts."""
        return feeds.judge(self._front, self._who, [author])[0].visible

    def sift(self, items: Iterable[Item], *, author: Callable[[Item], Who]) -> Iterator[Item]:
        """The items whose authors this user may see and wants to, in order. It reads lazily."""
        return feeds.sift(self._front.fixed(), self._who, items, author)

    @overload
    def page(
        self, name: ListOfPeople, *, of: Who | None = None, limit: int = 20,
        cursor: str | None = None, offset: int = 0,
    ) -> Page[Id]: ...  # fmt: skip
    @overload
    def page(
        self, name: Literal["following"], *, kind: Literal["person"], of: Who | None = None,
        limit: int = 20, cursor: str | None = None, offset: int = 0,
    ) -> Page[Id]: ...  # fmt: skip
    @overload
    def page(
        self, name: ListName, *, kind: str | None = None, of: Who | None = None,
        limit: int = 20, cursor: str | None = None, offset: int = 0,
    ) -> Page[Id | str]: ...  # fmt: skip
    def page(
        self, name: ListName, *, kind: str | None = None, of: Who | None = None,
        limit: int = 20, cursor: str | None = None, offset: int = 0,
    ) -> Page[Any]:  # fmt: skip
        """A part of one of this user's lists, or of the list `of` someone else, newest first."""
        with self._asking([] if of is None else [of]) as (call, viewer, found):
            lists.require_known(name, kind)
            window = lists.window(limit, cursor, offset)
            owner = self._signed_in(viewer) if of is None else found.get(text_of(of))
            if owner is None or owner is _NEWCOMER or not owner.active:
                return Page([])
            page = lists.page(viewer, owner, name, window, kind)
            ids = (call.ids.of(e.card.external_id, e.card.is_person) for e in page.entries)
            return Page([i for i in ids if i is not None], page.count, as_cursor(page.next_cursor))

    def suggestions(self, limit: int = 20) -> list[Suggestion[Id]]:
        """People to follow, best first. There are at most 50."""
        if not 1 <= limit <= suggestions.MOST:
            raise Invalid("limit", "invalid", f"A limit is from 1 to {suggestions.MOST}.")
        with self._asking([]) as (call, viewer, _):
            actor, of = Actor(self._signed_in(viewer).id), call.ids.of_person
            return [
                Suggestion(
                    host_id,
                    one.reason,
                    [i for via in one.via if (i := of(via.external_id)) is not None],
                    one.via_count,
                )
                for one in suggestions.for_user(actor, limit)
                if (host_id := of(one.user.external_id)) is not None
            ]

    def notices(self, limit: int = 20, *, offset: int = 0) -> list[Notice[Id]]:
        """Who followed, asked or accepted in the last 90 days, newest first."""
        with self._asking([]) as (call, viewer, _):
            actor = Actor(self._signed_in(viewer).id)
            news = private_lists.activity(actor, lists.window(limit, None, offset).uncounted())
            return [
                Notice(host_id, news.kinds[e.key], as_datetime(e.at), e.key in news.unread)
                for e in news.page.entries
                if (host_id := call.ids.of_person(e.card.external_id)) is not None
            ]

    def mark_notices_read(self) -> None:
        with self._asking([], writes=True) as (_, viewer, _):
            if (user := self._signed_in(viewer)) is not _NEWCOMER:
                with write_rate.counted(user.id):
                    notices.mark_seen(user.id)

    @contextmanager
    def _asking(
        self, others: list[Who], *, writes: bool = False
    ) -> Iterator[tuple[Call[Id], Caller, dict[str, Profile]]]:
        """Finds this user and the others together. One who is suspended reads as a visitor does."""
        with self._front.call(writes=writes) as call:
            if self._who is None:
                yield call, VISITOR, call.find(others)
                return
            found = call.find([self._who, *others])
            user = found.get(text_of(self._who), _NEWCOMER)
            yield call, Caller(user) if user.active else VISITOR, found

    def _signed_in(self, viewer: Caller) -> Profile:
        if viewer.user is None and self._who is not None:
            raise suspended()
        return callers.require_user(viewer)

    @contextmanager
    def _acting(self, other: Who) -> Iterator[tuple[Actor, int]]:
        """For a write that makes something. Whoever Follows has not met gets a stand-in."""
        with self._asking([other], writes=True) as (call, viewer, found):

            def met(text: str) -> Profile:
                if text not in found and call.ids.of_person(text) is None:
                    raise no_such_user()
                return found.get(text) or stand_ins.find_or_create(text)

            self._signed_in(viewer)
            actor = Actor(met(text_of(self._who)).id)
            with write_rate.counted(actor.id):
                yield actor, met(text_of(other)).id

    def _if_there(self, verb: Callable[[Actor, int], object], other: Who) -> bool:
        """For a write that ends or answers something. Returns whether that was there."""
        with self._asking([other], writes=True) as (_, viewer, found):
            user = self._signed_in(viewer)
            if user is _NEWCOMER or text_of(other) not in found:
                return False
            try:
                with write_rate.counted(user.id):
                    verb(Actor(user.id), found[text_of(other)].id)
            except NotFound:
                return False
            return True
