"""Add things, bells and unlisted accounts. Everyone so far is a person"""

from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0004"
down_revision = "0003"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    add("users", sa.Column("unlisted", sa.Boolean, nullable=False, server_default=sa.false()))
    add(
        "follow_requests",
        sa.Column("notify", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    add("users", sa.Column("kind", sa.String(32), nullable=False, server_default="person"))
    if not has_index("users", "ix_users_kind_id"):
        op.create_index("ix_users_kind_id", "users", ["kind", "id"])
    op.create_table(
        "bells",
        sa.Column("id", BIG, primary_key=True, autoincrement=False),
        sa.Column("follower_id", BIG, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("followee_id", BIG, sa.ForeignKey("users.id"), nullable=False),
        sa.UniqueConstraint("follower_id", "followee_id"),
        if_not_exists=True,
        sqlite_with_rowid=False,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    if not has_index("bells", "ix_bells_rung"):
        op.create_index("ix_bells_rung", "bells", ["followee_id", "id", "follower_id"])


def downgrade() -> None:
    raise NotImplementedError("Things would turn into people. Restore a backup instead.")


def add(table: str, column: sa.Column[Any]) -> None:
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
    if column.name not in {one["name"] for one in present}:
        op.add_column(table, column)


def has_index(table: str, name: str) -> bool:
    return not context.is_offline_mode() and sa.inspect(op.get_bind()).has_index(table, name)
