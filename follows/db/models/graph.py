from sqlalchemy import CheckConstraint, Index, SmallInteger, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from follows.db.models.base import Base, Flag, GivenKey, Key, UserId, UserKey, Word, table

ONE_WAY = 1
MUTUAL = 2


class Follow(Base):
    """Always a live follow. Lists are in id order, and the list indexes cover their queries."""

    __tablename__ = "follows"
    __table_args__ = table(
        # Not a constraint, which SQLite could not drop and build again around a bulk load.
        Index("uq_follows_pair", "follower_id", "followee_id", unique=True),
        CheckConstraint("follower_id <> followee_id", name="not_self"),
        Index("ix_follows_followers", "followee_id", "id", "follower_id", "created_at", "state"),
        Index("ix_follows_following", "follower_id", "id", "followee_id", "created_at", "state"),
        Index(
            "ix_follows_mutuals",
            *("follower_id", "state", "id", "followee_id", "created_at"),
            sqlite_where=text("state = 2"),
            postgresql_where=text("state = 2"),
        ),
    )

    id: Mapped[Key]
    follower_id: Mapped[UserId]
    followee_id: Mapped[UserId]
    created_at: Mapped[int]
    state: Mapped[int] = mapped_column(SmallInteger)


class ArchivedFollow(Base):
    """A follow set aside by a suspension. It keeps its id, and so its place in both lists."""

    __tablename__ = "archived_follows"
    __table_args__ = table(
        UniqueConstraint("follower_id", "followee_id"), Index(None, "followee_id"), numbered=False
    )

    id: Mapped[GivenKey]
    follower_id: Mapped[UserId]
    followee_id: Mapped[UserId]
    created_at: Mapped[int]


class FollowRequest(Base):
    __tablename__ = "follow_requests"
    __table_args__ = table(
        UniqueConstraint("follower_id", "followee_id"),
        Index(None, "followee_id", "id"),
        Index(None, "follower_id", "id"),
    )

    id: Mapped[Key]
    follower_id: Mapped[UserId]
    followee_id: Mapped[UserId]
    created_at: Mapped[int]
    # Becomes a bell when the request is accepted.
    notify: Mapped[Flag]


class Bell(Base):
    """Has the id of its follow, live or archived. Few follows have one, so it is no column."""

    __tablename__ = "bells"
    __table_args__ = table(
        UniqueConstraint("follower_id", "followee_id"),
        Index("ix_bells_rung", "followee_id", "id", "follower_id"),
        Index("ix_bells_ringers", "followee_id", "follower_id"),
        numbered=False,
    )

    id: Mapped[GivenKey]
    follower_id: Mapped[UserId]
    followee_id: Mapped[UserId]


class Block(Base):
    __tablename__ = "blocks"
    __table_args__ = table(
        UniqueConstraint("blocker_id", "blocked_id"),
        Index(None, "blocker_id", "id"),
        Index(None, "blocked_id"),
        Index(None, "created_at"),
    )

    id: Mapped[Key]
    blocker_id: Mapped[UserId]
    blocked_id: Mapped[UserId]
    created_at: Mapped[int]


class Mute(Base):
    __tablename__ = "mutes"
    __table_args__ = table(
        UniqueConstraint("muter_id", "muted_id"),
        Index(None, "muter_id", "id"),
        Index(None, "muted_id"),
    )

    id: Mapped[Key]
    muter_id: Mapped[UserId]
    muted_id: Mapped[UserId]
    created_at: Mapped[int]


class Notice(Base):
    """Hidden instead of deleted, so that it still holds back a repeat within the week."""

    __tablename__ = "notices"
    __table_args__ = table(Index(None, "user_id", "id"), Index(None, "actor_id", "user_id"))

    id: Mapped[Key]
    user_id: Mapped[UserId]
    actor_id: Mapped[UserId]
    kind: Mapped[Word]
    hidden: Mapped[Flag]
    # Read, although it is newer than the last one that its user has seen.
    answered: Mapped[Flag]
    created_at: Mapped[int]


class Dismissal(Base):
    __tablename__ = "dismissed_suggestions"
    __table_args__ = table(Index(None, "suggested_id"), numbered=False)

    user_id: Mapped[UserKey]
    suggested_id: Mapped[UserKey]
