from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from follows.db.models.accounts import BIO, NAME, widened
from follows.db.models.base import Base, Count, Key, UserId, Word, table

REMARK = widened(Text(), sqlite=1000)


class Report(Base):
    __tablename__ = "reports"
    __table_args__ = table(
        Index(None, "status", "user_id"),
        Index(None, "user_id", "id"),
        Index(None, "reporter_id", "user_id"),
    )

    id: Mapped[Key]
    reporter_id: Mapped[UserId]
    user_id: Mapped[UserId]
    category: Mapped[Word]
    comment: Mapped[str] = mapped_column(REMARK)
    status: Mapped[Word] = mapped_column(server_default="open")
    created_at: Mapped[int]
    # The profile as it was.
    handle: Mapped[str] = mapped_column(widened(String(150), sqlite=30))
    name: Mapped[str] = mapped_column(NAME)
    bio: Mapped[str] = mapped_column(BIO)
    portrait: Mapped[bytes | None]


class AuditEntry(Base):
    """Never updated or deleted. `actor` names a key or the command line, when no user acted."""

    __tablename__ = "audit_log"
    __table_args__ = table(
        Index(None, "user_id", "id"),
        Index(None, "actor_id", "id"),
        Index(None, "action", "id"),
        Index(None, "created_at"),
    )

    id: Mapped[Key]
    actor_id: Mapped[int | None]
    actor: Mapped[str] = mapped_column(widened(String(1020), sqlite=120))
    action: Mapped[Word]
    user_id: Mapped[int | None]
    bulk_id: Mapped[int | None]
    detail: Mapped[str] = mapped_column(widened(String(1000), sqlite=500))
    reason: Mapped[str] = mapped_column(REMARK)
    created_at: Mapped[int]


class Signal(Base):
    """A finding of the last scan. `topic` keeps its id steady from one scan to the next."""

    __tablename__ = "signals"
    __table_args__ = table()

    id: Mapped[Key]
    topic: Mapped[str] = mapped_column(String(64), unique=True)
    kind: Mapped[Word]
    evidence: Mapped[str] = mapped_column(Text)
    found_at: Mapped[int]


class SignalMember(Base):
    __tablename__ = "signal_members"
    __table_args__ = table(Index(None, "user_id"), numbered=False)

    signal_id: Mapped[int] = mapped_column(
        ForeignKey("signals.id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[int] = mapped_column(primary_key=True)
    evidence: Mapped[str] = mapped_column(String(200))


class BulkAction(Base):
    __tablename__ = "bulk_actions"
    __table_args__ = table()

    id: Mapped[Key]
    action: Mapped[Word]
    state: Mapped[Word] = mapped_column(server_default="preview")
    actor_id: Mapped[int]
    # Of whoever ran or undid it: the job leaves out users of that role or above.
    actor_role: Mapped[Word]
    left_out: Mapped[Count]
    job: Mapped[Word | None]
    # The reason as typed so far, while a preview is paged through.
    draft: Mapped[str | None] = mapped_column(Text)
    created_at: Mapped[int]


class BulkMember(Base):
    __tablename__ = "bulk_members"
    __table_args__ = table(
        Index(None, "bulk_id", "state", "user_id"), Index(None, "user_id"), numbered=False
    )

    bulk_id: Mapped[int] = mapped_column(
        ForeignKey("bulk_actions.id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[Word] = mapped_column(server_default="pending")
    # Whose suspension the action lifted. An undo makes it theirs again.
    suspended_by: Mapped[Word | None]
