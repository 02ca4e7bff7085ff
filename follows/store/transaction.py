"""The write transaction: lock the users, change rows, log events, commit, then tell Redis."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import select, update

from follows.cache.changes import Change, ListEdit, encoded
from follows.cache.helper import current_cache
from follows.common import clock
from follows.db import events
from follows.db.connection import Connection, write_as
from follows.db.database import Database
from follows.db.models import User
from follows.db.parameters import IDS, number
from follows.db.records import LARGEST_ID, PROFILE_COLUMNS, Profile
from follows.errors import no_such_user, not_a_person

P = ParamSpec("P")
T = TypeVar("T")

# FOR NO KEY UPDATE on PostgreSQL, so that foreign key checks on these rows do not wait.
_LOCK = (
    select(*PROFILE_COLUMNS)
    .where(User.id.in_(IDS))
    .order_by(User.id)
    .with_for_update(key_share=True)
)
_SAVE_COUNTERS = (
    update(User)
    .where(User.id == number("user"))
    .values(
        followers_count=number("followers"),
        following_count=number("following"),
        mutuals_count=number("mutuals"),
        version=number("new_version"),
    )
)

_gathered: ContextVar[dict[int, Change] | None] = ContextVar("gathered_changes", default=None)
_lock_steps: ContextVar[tuple["LockStep", ...]] = ContextVar("lock_steps", default=())


@dataclass
class LockStep:
    """Work that a write does as soon as it has locked one user. See `once_locked`."""

    user_id: int
    run: Callable[["Transaction"], object]
    committed: bool = False


class Transaction(Connection):
    """Counters are moved on the locked profiles in `users`, and saved at the end."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.now = clock.now()
        self.users: dict[int, Profile] = {}
        self.list_edits: dict[int, list[ListEdit]] = defaultdict(list)
        # Users whose cached entry is dropped, because no edit describes what changed.
        self.drop_from_cache: set[int] = set()
        self.changed: set[int] = set()
        self.steps_taken: list[LockStep] = []
        self._events: list[dict[str, Any]] = []

    def lock(self, *user_ids: int) -> None:
        """Name all users in one call: taking locks in id order is what prevents deadlocks."""
        wanted = sorted({i for i in user_ids if 0 <= i <= LARGEST_ID and i not in self.users})
        if wanted:
            self.users.update((row[0], Profile(*row)) for row in self.rows(_LOCK, ids=wanted))
        for step in _lock_steps.get():
            if step.user_id in wanted and step.user_id in self.users and not step.committed:
                step.run(self)
                self.steps_taken.append(step)

    def user(self, user_id: int) -> Profile:
        """Locks and returns a user who is active or suspended."""
        self.lock(user_id)
        user = self.users.get(user_id)
        if user is None or user.status == "deleted":
            raise no_such_user()
        return user

    def active_user(self, user_id: int) -> Profile:
        user = self.user(user_id)
        if not user.active:
            raise no_such_user()
        return user

    def pair(self, user_id: int, other_id: int) -> tuple[Profile, Profile]:
        """Locks and returns an active user, and another who is active or suspended."""
        self.lock(user_id, other_id)
        return self.active_user(user_id), self.user(other_id)

    def active_pair(self, user_id: int, other_id: int) -> tuple[Profile, Profile]:
        self.lock(user_id, other_id)
        return self.active_user(user_id), self.active_user(other_id)

    def active_person(self, user_id: int) -> Profile:
        if not (user := self.active_user(user_id)).is_person:
            raise not_a_person()
        return user

    def edit(self, user: Profile, event: events.Type = "user.updated", **columns: Any) -> None:
        self.run(update(User).filter_by(id=user.id).values(columns))
        for name in columns.keys() & Profile.__struct_fields__:
            setattr(user, name, columns[name])
        self.drop_from_cache.add(user.id)
        self.record(event, user.id)

    def record(
        self,
        kind: events.Type,
        user_id: int,
        other_id: int | None = None,
        reason: events.Reason | None = None,
    ) -> None:
        """Adds an event, and raises the version of the locked users that it names."""
        self._events.append(
            {
                "type": kind,
                "user_id": user_id,
                "other_id": other_id,
                "reason": reason,
                "notified_id": None,
                "created_at": self.now,
            }
        )
        self.changed.add(user_id)
        if other_id is not None:
            self.changed.add(other_id)

    def record_notice(self, user_id: int) -> None:
        """Says that the last event gave this user a notice."""
        self._events[-1]["notified_id"] = user_id

    def flush(self) -> None:
        changed = [self.users[user_id] for user_id in sorted(self.changed)]
        for user in changed:
            user.version += 1
        self.run_many(_SAVE_COUNTERS, [_counters(user) for user in changed])
        self.run_many(events.APPEND, self._events)

    def cache_changes(self) -> dict[int, Change]:
        # Unchanged users are named too: a repeat may be answered before the first write's
        # change has reached Redis, and its caller must not read the old entry either.
        changes = {i: Change(str(i), str(user.version)) for i, user in self.users.items()}
        for user_id in self.changed - self.drop_from_cache:
            changes[user_id].profile = encoded(self.users[user_id])
            changes[user_id].edits = self.list_edits[user_id]
        return changes


def transactional(work: Callable[Concatenate[Transaction, P], T]) -> Callable[P, T]:
    """`work` may run several times, so it must have no effect outside the transaction."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        def attempt(tx: Transaction) -> tuple[Transaction, T]:
            result = work(tx, *args, **kwargs)
            tx.flush()
            return tx, result

        committed, result = write_as(Transaction, attempt)
        for step in committed.steps_taken:
            step.committed = True
        _tell_redis(committed.cache_changes)
        return result

    return run


@contextmanager
def once_locked(user_id: int, run: Callable[[Transaction], object]) -> Iterator[LockStep]:
    """The block's first transaction that locks this user calls `run`, which may refuse it."""
    step = LockStep(user_id, run)
    token = _lock_steps.set((*_lock_steps.get(), step))
    try:
        yield step
    finally:
        _lock_steps.reset(token)


@contextmanager
def telling_redis_once() -> Iterator[None]:
    """Around a run of transactions in one request, whose waits for Redis would add up.

    Reads inside the block may not see its writes yet.
    """
    gathered: dict[int, Change] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
        _tell_redis(gathered.copy)


def _tell_redis(changes: Callable[[], dict[int, Change]]) -> None:
    if redis := current_cache():
        gathered = _gathered.get()
        if gathered is None:
            redis.write(changes())
        else:
            # A user's last change is enough: an entry that is further behind is dropped.
            gathered.update(changes())


def _counters(user: Profile) -> dict[str, int]:
    return {
        "user": user.id,
        "followers": user.followers_count,
        "following": user.following_count,
        "mutuals": user.mutuals_count,
        "new_version": user.version,
    }
