"""Finding users by filters that combine, without a scan of the users table.

No planner can tell which filter is the narrowest. So each is counted on its own index, up to a
bound, and the narrowest supplies the candidates that the others then test.
"""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct
from sqlalchemy import ColumnElement, Select, false, func, select, true, union_all
from sqlalchemy.orm import InstrumentedAttribute

from follows.accounts import handles, search, users
from follows.common import clock
from follows.db.connection import sql
from follows.db.models import BulkMember, Follow, HeldHandle, SignalMember, User
from follows.db.planner import found, unindexed
from follows.db.records import LARGEST_ID, Profile, Role
from follows.moderation import bulk_outcomes
from follows.store import reads

MOST_COUNTED = 5000

_NOBODY = -1
_ID = re.compile("#?([0-9]{1,18})")


Hours = Annotated[int, Meta(ge=0, le=1_000_000)]
Amount = Annotated[int, Meta(ge=0, le=LARGEST_ID)]
Kind = Annotated[
    str,
    Meta(
        pattern=f"^{users.KIND}$",
        description="`person`, or a kind of thing.",
        extra={"expected": users.KIND_IN_WORDS},
    ),
]


class Filters(Struct, kw_only=True):
    q: Annotated[
        str, Meta(max_length=200, description="A name, `@handle`, `#id` or an address.")
    ] = ""
    status: Literal["active", "suspended", "restricted"] | None = None
    role: Role | None = None
    min_age_hours: Hours | None = None
    max_age_hours: Hours | None = None
    min_followers: Amount | None = None
    max_followers: Amount | None = None
    min_following: Amount | None = None
    max_following: Amount | None = None
    follows: Annotated[str, Meta(max_length=200, description="An id or a handle.")] = ""
    signal: Amount | None = None
    kind: Kind | None = None
    bulk: Annotated[Amount, Meta(description="Those whom this bulk action changed.")] | None = None
    outcome: (
        Annotated[bulk_outcomes.Fate, Meta(description="With `bulk`, those with this outcome.")]
        | None
    ) = None

    def __post_init__(self) -> None:
        self.q, self.follows = self.q.strip(), self.follows.strip()
        if self.bulk is None:
            # By itself it would pass for a filter, and match everyone.
            self.outcome = None

    def given(self) -> dict[str, Any]:
        """The filters that are set, without the fields that a subclass adds."""
        values = {name: getattr(self, name) for name in Filters.__struct_fields__}
        return {name: value for name, value in values.items() if value not in ("", None)}


class Found(NamedTuple):
    users: list[Profile]
    # If `more` is set, there are over this many.
    total: int
    more: bool
    next_cursor: int | None


class _Filter(NamedTuple):
    # A filter has two forms: a query for ids from an index, and a test of one row that uses none.
    ids: Select[int]
    test: ColumnElement[bool]
    may_hold_deleted: bool = True


def page(filters: Filters, cursor: int | None, limit: int) -> Found:
    """Returns a page of the matching users, newest first."""
    wanted = list(_as_sql(filters))
    matches = _matching_ids(wanted, MOST_COUNTED + 1)
    more, distinct = len(matches) > MOST_COUNTED, set(matches)
    before = LARGEST_ID if cursor is None else cursor
    if more:
        # So many match that a walk from the newest user soon fills a page.
        walk = select(User.id).where(User.id < before, *_tests(wanted))
        ids = sql.column(walk.order_by(User.id.desc()).limit(limit + 1))
    else:
        ids = sorted((i for i in distinct if i < before), reverse=True)[: limit + 1]
    profiles = reads.stored_profiles(ids[:limit])
    next_cursor = ids[limit - 1] if ids[limit:] else None
    return Found(
        [profiles[i] for i in ids[:limit]], min(len(distinct), MOST_COUNTED), more, next_cursor
    )


def all_ids(filters: Filters, most: int) -> list[int] | None:
    """Returns the ids of all matching users, or None if there are more than `most`."""
    matches = _matching_ids(list(_as_sql(filters)), most + 1)
    return None if len(matches) > most else sorted(set(matches))


def named(typed: str) -> int | None:
    """Returns the id that a filter names by id, handle or address, or None if it is blank."""
    if not typed.strip():
        return None
    number = _ID.fullmatch(typed.strip())
    user_id = int(number[1]) if number else _by_handle(typed)
    return _NOBODY if user_id is None else user_id


def names_nobody(typed: str) -> bool:
    """Whether a filter is filled in with something that no account, deleted or not, has."""
    user_id = named(typed)
    return user_id is not None and reads.stored_profile(user_id) is None


def last_owner(typed: str) -> int | None:
    """Returns who had this handle until it was cleared, changed or deleted, while it is held."""
    handle = typed.strip().rpartition("@")[2]
    if not (handles.normalised(handle) or (handles.as_spelled(handle) and " " not in handle)):
        return None
    # A host's spelling, such as mary.jane, is held in its plain form.
    plain = handles.normalised(handle) or handles.stem(handle)
    owner_id: int | None = sql.scalar(select(HeldHandle.user_id).where(HeldHandle.handle == plain))
    return owner_id


def _by_handle(typed: str) -> int | None:
    owner_id = search.named(typed)
    return last_owner(typed) if owner_id is None else owner_id


def _matching_ids(filters: list[_Filter], limit: int) -> list[int]:
    if not filters:
        return sql.column(select(User.id).where(*_tests([])).limit(limit))
    # Of filters that are all too wide to count, the last would cost the most as a test.
    narrowest = min(reversed(filters), key=_count_matches) if filters[1:] else filters[0]
    others = [other for other in filters if other is not narrowest]
    if not (others or narrowest.may_hold_deleted):
        return sql.column(narrowest.ids.limit(limit))
    # This is no join, because PostgreSQL would turn that into a scan of the users.
    candidate = narrowest.ids.subquery().c[0]
    passing = select(User.id).where(User.id == candidate, *_tests(others))
    return sql.column(select(candidate).where(found(passing)).limit(limit))


def _count_matches(one: _Filter) -> int:
    return int(
        sql.scalar(select(func.count()).select_from(one.ids.limit(4 * MOST_COUNTED).subquery()))
    )


def _tests(filters: list[_Filter]) -> list[ColumnElement[bool]]:
    return [unindexed(User.status) != "deleted", *(one.test for one in filters)]


def _as_sql(filters: Filters) -> Iterator[_Filter]:
    if filters.q:
        yield _by_text(filters.q)
    if filters.status == "restricted":
        yield _Filter(select(User.id).where(User.restricted == true()), User.restricted == true())
    elif filters.status:
        yield _equal(User.status, filters.status)
    if filters.role:
        yield _equal(User.role, filters.role)
    if filters.kind:
        yield _equal(User.kind, filters.kind)
    oldest, newest = (
        None if hours is None else clock.now() - hours * clock.HOUR
        for hours in (filters.max_age_hours, filters.min_age_hours)
    )
    yield from _between(User.created_at, oldest, newest)
    yield from _between(User.followers_count, filters.min_followers, filters.max_followers)
    yield from _between(User.following_count, filters.min_following, filters.max_following)
    if (followee_id := named(filters.follows)) is not None:
        yield _listed(Follow.follower_id, Follow.followee_id == followee_id)
    if filters.signal is not None:
        yield _listed(SignalMember.user_id, SignalMember.signal_id == filters.signal)
    if filters.bulk is not None:
        states = [state for state, fate in bulk_outcomes.FATES.items() if fate == filters.outcome]
        in_them = BulkMember.state.in_(states or bulk_outcomes.CHANGED)
        yield _listed(BulkMember.user_id, (BulkMember.bulk_id == filters.bulk) & in_them)


def _by_text(typed: str) -> _Filter:
    exact = None
    if typed.startswith("#") and _ID.fullmatch(typed):
        exact = int(typed[1:])
    elif "@" in typed or "/" in typed or not search.words_of(typed):
        exact = _by_handle(typed)
    if exact is None and (words := search.words_of(typed)):
        ids, has_them = search.ids_with_words(words), search.has_words(User.id, words)
        if (former := last_owner(typed)) is None:
            return _Filter(ids, has_them, may_hold_deleted=False)
        either = union_all(ids, select(User.id).where(User.id == former)).subquery()
        return _Filter(select(either.c[0]), has_them | (unindexed(User.id) == former))
    test = false() if exact is None else User.id == exact
    return _Filter(select(User.id).where(test), test)


def _equal(column: InstrumentedAttribute[str], value: str) -> _Filter:
    return _Filter(select(User.id).where(column == value), unindexed(column) == value)


def _between(
    column: InstrumentedAttribute[int], low: int | None, high: int | None
) -> Iterator[_Filter]:
    if low is not None or high is not None:
        ends = (-LARGEST_ID if low is None else low, LARGEST_ID if high is None else high)
        yield _Filter(
            select(User.id).where(column.between(*ends)), unindexed(column).between(*ends)
        )


def _listed(member: InstrumentedAttribute[Any], where: ColumnElement[bool]) -> _Filter:
    ids = select(member).where(where)
    return _Filter(ids, found(ids.where(member == User.id)))
