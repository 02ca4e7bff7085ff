from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column
from sqlalchemy.types import TypeEngine

from follows.db.models.base import (
    Base,
    Count,
    Digest,
    Flag,
    Key,
    UserId,
    UserKey,
    Word,
    bytewise,
    table,
)


def widened(kind: TypeEngine[str], *, sqlite: int) -> TypeEngine[str]:
    """SQLite ignores lengths, and would have to copy a whole table to declare a new one."""
    return kind.with_variant(String(sqlite), "sqlite")


# With room for `text.CODE_POINTS_EACH` code points in each character.
NAME = widened(String(1000), sqlite=100)
BIO = widened(String(3000), sqlite=500)


class User(Base):
    """A deleted user keeps an empty row, so that the id stays taken."""

    __tablename__ = "users"
    __table_args__ = table(
        Index(None, "followers_count", "id"),
        Index(None, "following_count", "id"),
        Index(None, "created_at", "id"),
        Index(None, "status", "id"),
        Index(None, "restricted", "id"),
        Index(None, "role", "id"),
        Index(None, "kind", "id"),
        Index(None, "handle_spelling", unique=True),
    )

    id: Mapped[Key]
    # Any other is a thing, such as a topic, which can only be followed.
    kind: Mapped[Word] = mapped_column(server_default="person")
    handle: Mapped[str | None] = mapped_column(bytewise(30), unique=True)
    # The handle as the host spells it, if that differs. It is shown in place of the plain one.
    handle_spelling: Mapped[str | None] = mapped_column(String(150))
    name: Mapped[str] = mapped_column(NAME)
    bio: Mapped[str] = mapped_column(BIO, server_default="")
    # A host's or an import's. An upload has a version instead, which its address is made from.
    portrait_url: Mapped[str | None] = mapped_column(String(500))
    portrait_version: Mapped[Word | None]
    external_id: Mapped[str | None] = mapped_column(String(255), unique=True)
    # The host's own page for this user.
    url: Mapped[str | None] = mapped_column(String(2000))
    # The fields that the host sends, separated by spaces.
    host_fields: Mapped[str | None] = mapped_column(String(100))
    private: Mapped[Flag]
    hide_lists: Mapped[Flag]
    unlisted: Mapped[Flag]
    # The user's own choice for the pages. None leaves it to the host and the browser.
    language: Mapped[Word | None]
    role: Mapped[Word] = mapped_column(server_default="user")
    status: Mapped[Word] = mapped_column(server_default="active")
    suspended_by: Mapped[Word | None]
    restricted: Mapped[Flag]
    password_hash: Mapped[str | None] = mapped_column(String(255))
    recovery_digest: Mapped[Digest | None]
    last_seen_notice_id: Mapped[Count]
    created_at: Mapped[int]
    followers_count: Mapped[Count]
    following_count: Mapped[Count]
    mutuals_count: Mapped[Count]
    version: Mapped[Count]


class SearchTerm(Base):
    """`text.search_terms` says what a term holds."""

    __tablename__ = "search_terms"
    __table_args__ = table(Index(None, "user_id", "term"), numbered=False)

    term: Mapped[str] = mapped_column(bytewise(500), primary_key=True)
    user_id: Mapped[UserKey]


class HeldHandle(Base):
    __tablename__ = "held_handles"
    __table_args__ = table(Index(None, "user_id"), Index(None, "expires_at"), numbered=False)

    handle: Mapped[str] = mapped_column(bytewise(30), primary_key=True)
    # Its last owner. Release 1.0 did not always leave a trace of whose a cleared handle was.
    user_id: Mapped[UserId] = mapped_column(nullable=True)
    cleared: Mapped[Flag]
    # Of a deleted user: events still in the log have to name them to the host app.
    external_id: Mapped[str | None] = mapped_column(String(255))
    # Set when the host gives that external id to a new user. Later events do not carry it.
    last_event_id: Mapped[int | None]
    expires_at: Mapped[int]


class DeletedExternalId(Base):
    """The digest of a deleted user's external id, kept until the host gives the id out again."""

    __tablename__ = "deleted_external_ids"
    __table_args__ = table(numbered=False)

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    user_id: Mapped[UserId]


class WithheldValue(Base):
    """What a host may go on sending for a part of a profile, to no effect."""

    __tablename__ = "withheld_values"
    __table_args__ = table(numbered=False)

    user_id: Mapped[UserKey]
    part: Mapped[Word] = mapped_column(primary_key=True)
    digest: Mapped[Digest]


class Portrait(Base):
    __tablename__ = "portraits"
    __table_args__ = table(numbered=False)

    user_id: Mapped[UserKey]
    image: Mapped[bytes]


class ApiKey(Base):
    """A key with no user is a service key."""

    __tablename__ = "api_keys"
    __table_args__ = table(Index(None, "user_id"))

    id: Mapped[Key]
    digest: Mapped[Digest] = mapped_column(unique=True)
    name: Mapped[str] = mapped_column(NAME)
    user_id: Mapped[UserId | None]
    # Separated by spaces. A service key with none has all but `staff`.
    scopes: Mapped[str | None] = mapped_column(String(100))
    # It names users only by `ext:` or `me`.
    external_ids: Mapped[Flag]
    created_at: Mapped[int]
    last_used_at: Mapped[int | None]


class Session(Base):
    """Also a token, which a service made for a user's browser or phone."""

    __tablename__ = "sessions"
    __table_args__ = table(Index(None, "user_id"), Index(None, "key_id"), Index(None, "expires_at"))

    id: Mapped[Key]
    digest: Mapped[Digest] = mapped_column(unique=True)
    user_id: Mapped[UserId]
    key_id: Mapped[int | None] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"))
    expires_at: Mapped[int]


class Link(Base):
    __tablename__ = "links"
    __table_args__ = table(Index(None, "user_id"), Index(None, "key_id"), Index(None, "expires_at"))

    id: Mapped[Key]
    digest: Mapped[Digest] = mapped_column(unique=True)
    purpose: Mapped[Word]
    user_id: Mapped[UserId | None]
    key_id: Mapped[int | None] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"))
    expires_at: Mapped[int]


class Attempt(Base):
    """One use of something that is throttled."""

    __tablename__ = "attempts"
    __table_args__ = table(Index(None, "bucket", "expires_at"))

    id: Mapped[Key]
    bucket: Mapped[Digest]
    expires_at: Mapped[int]
