"""Create the tables"""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
IMAGE = sa.LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql")
BYTEWISE = sa.String(30).with_variant(sa.String(30, collation="C"), "postgresql")
USER = "users.id"


def upgrade() -> None:
    create_accounts()
    create_graph()
    create_site()
    create_moderation()


def downgrade() -> None:
    raise NotImplementedError("Going back from the first revision would delete all data.")


def create_accounts() -> None:
    create(
        "users",
        key(),
        sa.Column("handle", BYTEWISE, unique=True),
        text("name", 100),
        text("bio", 500, server_default=""),
        text("portrait_url", 500, nullable=True),
        text("external_id", 255, nullable=True, unique=True),
        flag("private"),
        flag("hide_lists"),
        text("role", 32, server_default="user"),
        text("status", 32, server_default="active"),
        flag("restricted"),
        text("password_hash", 255, nullable=True),
        text("recovery_digest", 64, nullable=True),
        *counts("last_seen_notice_id"),
        number("created_at"),
        *counts("followers_count", "following_count", "mutuals_count", "version"),
        indexes="followers_count id, following_count id, created_at id, "
        "status id, restricted id, role id",
    )
    create(
        "search_terms",
        sa.Column("term", BYTEWISE, primary_key=True),
        given_key("user_id", USER),
        indexes="user_id term",
    )
    create(
        "held_handles",
        sa.Column("handle", BYTEWISE, primary_key=True),
        number("user_id", USER),
        text("external_id", 255, nullable=True),
        number("expires_at"),
        indexes="user_id, expires_at",
    )
    create("portraits", given_key("user_id", USER), sa.Column("image", IMAGE, nullable=False))
    create(
        "api_keys",
        key(),
        text("digest", 64, unique=True),
        text("name", 100),
        number("user_id", USER, nullable=True),
        number("created_at"),
        indexes="user_id",
    )
    create(
        "sessions",
        key(),
        text("digest", 64, unique=True),
        number("user_id", USER),
        number("key_id", "api_keys.id", nullable=True),
        number("expires_at"),
        indexes="user_id, key_id, expires_at",
    )
    create(
        "links",
        key(),
        text("digest", 64, unique=True),
        text("purpose", 32),
        number("user_id", USER, nullable=True),
        number("key_id", "api_keys.id", nullable=True),
        number("expires_at"),
        indexes="user_id, key_id, expires_at",
    )
    create("attempts", key(), text("bucket", 64), number("expires_at"), indexes="bucket expires_at")


def create_graph() -> None:
    mutual = sa.text("state = 2")
    create(
        "follows",
        key(),
        number("follower_id", USER),
        number("followee_id", USER),
        number("created_at"),
        sa.Column("state", sa.SmallInteger, nullable=False),
        sa.Index("uq_follows_pair", "follower_id", "followee_id", unique=True),
        sa.CheckConstraint("follower_id <> followee_id", name="not_self"),
        sa.Index("ix_follows_followers", "followee_id", "id", "follower_id", "created_at", "state"),
        sa.Index("ix_follows_following", "follower_id", "id", "followee_id", "created_at", "state"),
        sa.Index(
            "ix_follows_mutuals",
            *("follower_id", "state", "id", "followee_id", "created_at"),
            sqlite_where=mutual,
            postgresql_where=mutual,
        ),
    )
    create(
        "archived_follows",
        given_key("id"),
        *pair("follower_id", "followee_id"),
        indexes="followee_id",
    )
    create("follow_requests", key(), *pair("follower_id", "followee_id"), indexes="followee_id id")
    create("blocks", key(), *pair("blocker_id", "blocked_id"), indexes="blocked_id, created_at")
    create(
        "notices",
        key(),
        number("user_id", USER),
        number("actor_id", USER),
        text("kind", 32),
        flag("hidden"),
        number("created_at"),
        indexes="user_id id, actor_id user_id",
    )
    create(
        "dismissed_suggestions",
        given_key("user_id", USER),
        given_key("suggested_id", USER),
        indexes="suggested_id",
    )


def create_site() -> None:
    site = create(
        "site",
        given_key("id"),
        text("cache_id", 32),
        text("secret_key", 64),
        sa.Column("sign_ups_open", sa.Boolean, nullable=False, server_default=sa.true()),
        *counts("turns"),
    )
    create(
        "events",
        key(),
        number("position", nullable=True, unique=True),
        number("stamp", nullable=True),
        text("type", 32),
        number("user_id", nullable=True),
        number("other_id", nullable=True),
        text("reason", 32, nullable=True),
        number("created_at"),
        indexes="user_id id, other_id id",
    )
    log_state = create("log_state", given_key("id"), *counts("head", "oldest", "tallied"))
    lease = create(
        "worker_lease",
        given_key("id"),
        text("holder", 64, server_default=""),
        *counts("expires_at"),
        flag("reaches_redis"),
    )
    create(
        "jobs",
        key(),
        text("token", 32, unique=True),
        text("kind", 32),
        number("subject_id"),
        *counts("done", "total"),
        number("created_at"),
        number("finished_at", nullable=True),
        indexes="finished_at",
    )
    create(
        "unfinished_imports",
        text("fingerprint", 64, primary_key=True),
        *counts("users_done", "follows_done"),
    )
    create("hourly_totals", given_key("hour"), *counts("sign_ups", "follows", "unfollows"))
    create(
        "user_days",
        given_key("user_id"),
        given_key("day"),
        *counts("followers_change", "follows", "unfollows"),
        indexes="day followers_change",
    )
    op.bulk_insert(
        site, [{"id": 1, "cache_id": secrets.token_hex(6), "secret_key": secrets.token_hex(32)}]
    )
    op.bulk_insert(log_state, [{"id": 1}])
    op.bulk_insert(lease, [{"id": 1}])


def create_moderation() -> None:
    create(
        "reports",
        key(),
        number("reporter_id", USER),
        number("user_id", USER),
        text("category", 32),
        text("comment", 1000),
        text("status", 32, server_default="open"),
        number("created_at"),
        text("handle", 30),
        text("name", 100),
        text("bio", 500),
        sa.Column("portrait", IMAGE),
        indexes="status user_id, user_id id, reporter_id user_id",
    )
    create(
        "audit_log",
        key(),
        number("actor_id", nullable=True),
        text("actor", 120),
        text("action", 32),
        number("user_id", nullable=True),
        number("bulk_id", nullable=True),
        text("detail", 500),
        text("reason", 1000),
        number("created_at"),
        indexes="user_id id, actor_id id, action id, created_at",
    )
    create(
        "signals",
        key(),
        text("topic", 64, unique=True),
        text("kind", 32),
        sa.Column("evidence", sa.Text, nullable=False),
        number("found_at"),
    )
    create(
        "signal_members",
        given_key("signal_id", "signals.id"),
        given_key("user_id"),
        text("evidence", 200),
        indexes="user_id",
    )
    create(
        "bulk_actions",
        key(),
        text("action", 32),
        text("state", 32, server_default="preview"),
        number("actor_id"),
        text("actor_role", 32),
        *counts("left_out"),
        text("job", 32, nullable=True),
        number("created_at"),
    )
    create(
        "bulk_members",
        given_key("bulk_id", "bulk_actions.id"),
        given_key("user_id"),
        text("state", 32, server_default="pending"),
        indexes="bulk_id state user_id, user_id",
    )


def create(name: str, first: sa.Column[Any], *rest: Any, indexes: str = "") -> sa.Table:
    """`indexes` has spaces between the columns of an index, and commas between indexes."""
    numbered = first.autoincrement is True
    columns = [index.split() for index in indexes.split(",") if index]
    return op.create_table(
        name,
        first,
        *rest,
        *(sa.Index(f"ix_{name}_{'_'.join(names)}", *names) for names in columns),
        sqlite_autoincrement=numbered,
        sqlite_with_rowid=numbered,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )


def key() -> sa.Column[int]:
    return number("id", primary_key=True, autoincrement=True)


def given_key(name: str, refers_to: str = "") -> sa.Column[int]:
    return number(name, refers_to, primary_key=True, autoincrement=False)


def number(
    name: str, refers_to: str = "", nullable: bool = False, **options: Any
) -> sa.Column[int]:
    # Users' rows are never deleted. Any other row takes along those that refer to it.
    on_delete = None if refers_to == USER else "CASCADE"
    references = [sa.ForeignKey(refers_to, ondelete=on_delete)] if refers_to else []
    return sa.Column(name, BIG, *references, nullable=nullable, **options)


def counts(*names: str) -> list[sa.Column[int]]:
    return [number(name, server_default=sa.text("0")) for name in names]


def text(name: str, length: int, nullable: bool = False, **options: Any) -> sa.Column[str]:
    return sa.Column(name, sa.String(length), nullable=nullable, **options)


def flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def pair(one: str, other: str) -> list[Any]:
    return [
        number(one, USER),
        number(other, USER),
        number("created_at"),
        sa.UniqueConstraint(one, other),
    ]
