from sqlalchemy import Index, String, true
from sqlalchemy.orm import Mapped, mapped_column

from follows.db.models.base import Base, Count, Digest, Flag, GivenKey, Key, Word, table


class SiteState(Base):
    """One row."""

    __tablename__ = "site"
    __table_args__ = table(numbered=False)

    id: Mapped[GivenKey]
    # Random, and the same in every backup and copy of the site.
    cache_id: Mapped[Word]
    # The prefix of the keys in Redis, and where it may be used. See cache/namespace.py.
    cache_namespace: Mapped[Word | None]
    cache_locations: Mapped[str | None] = mapped_column(String(500))
    secret_key: Mapped[Digest]
    sign_ups_open: Mapped[bool] = mapped_column(server_default=true())
    # Raised as a lock, by what has no user's row to lock: throttles, and who is an admin.
    turns: Mapped[Count]


class Event(Base):
    __tablename__ = "events"
    __table_args__ = table(Index(None, "user_id", "id"), Index(None, "other_id", "id"))

    id: Mapped[Key]
    position: Mapped[int | None] = mapped_column(unique=True)
    # Random, and given with the position: tells this log from a restored copy of it.
    stamp: Mapped[int | None]
    type: Mapped[Word]
    user_id: Mapped[int | None]
    other_id: Mapped[int | None]
    reason: Mapped[Word | None]
    notified_id: Mapped[int | None]
    created_at: Mapped[int]


class LogState(Base):
    """One row. A reader can go on from any position from `oldest` to `head`."""

    __tablename__ = "log_state"
    __table_args__ = table(numbered=False)

    id: Mapped[GivenKey]
    head: Mapped[Count]
    oldest: Mapped[Count]
    tallied: Mapped[Count]


class WorkerLease(Base):
    """One row."""

    __tablename__ = "worker_lease"
    __table_args__ = table(numbered=False)

    id: Mapped[GivenKey]
    holder: Mapped[Digest] = mapped_column(server_default="")
    expires_at: Mapped[Count]
    reaches_redis: Mapped[Flag]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = table(Index(None, "finished_at"))

    id: Mapped[Key]
    token: Mapped[Word] = mapped_column(unique=True)
    kind: Mapped[Word]
    subject_id: Mapped[int]
    done: Mapped[Count]
    total: Mapped[Count]
    created_at: Mapped[int]
    finished_at: Mapped[int | None]


class UnfinishedImport(Base):
    """How far an import that writes in batches has come, so that it can go on from there."""

    __tablename__ = "unfinished_imports"
    __table_args__ = table(numbered=False)

    fingerprint: Mapped[Digest] = mapped_column(primary_key=True)
    users_done: Mapped[Count]
    follows_done: Mapped[Count]


class HourlyTotal(Base):
    __tablename__ = "hourly_totals"
    __table_args__ = table(numbered=False)

    hour: Mapped[GivenKey]
    sign_ups: Mapped[Count]
    follows: Mapped[Count]
    unfollows: Mapped[Count]


class UserDay(Base):
    """What one user gained and did on one UTC day."""

    __tablename__ = "user_days"
    __table_args__ = table(Index(None, "day", "followers_change"), numbered=False)

    user_id: Mapped[GivenKey]
    day: Mapped[GivenKey]
    followers_change: Mapped[Count]
    follows: Mapped[Count]
    unfollows: Mapped[Count]
