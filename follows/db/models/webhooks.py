from sqlalchemy import Index, String
from sqlalchemy.orm import Mapped, mapped_column

from follows.db.models.base import Base, Count, Digest, Key, Word, table


class Webhook(Base):
    """A reader of the event log, which has accepted everything up to `position`."""

    __tablename__ = "webhooks"
    __table_args__ = table(Index(None, "handler", unique=True))

    id: Mapped[Key]
    url: Mapped[str] = mapped_column(String(2000))
    secret: Mapped[Digest]
    # Separated by commas. Empty means all.
    types: Mapped[str] = mapped_column(String(1000))
    position: Mapped[int]
    created_at: Mapped[int]
    paused_because: Mapped[Word | None]
    # The site that sends, as `endpoints.sender` names it. A copy of that site must not.
    sent_from: Mapped[str | None] = mapped_column(String(2000))

    # The name of a host's function that gets the events. Such a webhook has no URL and no secret.
    handler: Mapped[str | None] = mapped_column(String(200))
    # The process that runs that function, and when its right to do so ends.
    runner: Mapped[Digest] = mapped_column(server_default="")
    runner_until: Mapped[Count]

    # Stored before it is first sent, so that every try is the same, whichever process makes it.
    delivery_id: Mapped[Digest] = mapped_column(server_default="")
    delivery_body: Mapped[bytes | None]
    delivery_end: Mapped[int | None]

    failures: Mapped[Count]
    retry_at_ms: Mapped[Count]
    last_error: Mapped[str | None] = mapped_column(String(200))
    last_error_at: Mapped[int | None]
    last_delivered_at: Mapped[int | None]
