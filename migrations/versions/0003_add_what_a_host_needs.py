"""Add scopes, who suspended a user and whom an event notified; keep no portrait's path"""

from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0003"
down_revision = "0002"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
VERSION_LENGTH = 12


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    add("users", sa.Column("portrait_version", sa.String(32)))
    add("users", sa.Column("suspended_by", sa.String(32)))
    add("api_keys", sa.Column("scopes", sa.String(100)))
    add("api_keys", sa.Column("last_used_at", BIG))
    add("events", sa.Column("notified_id", BIG))
    op.create_table(
        "withheld_values",
        sa.Column("user_id", BIG, sa.ForeignKey("users.id"), primary_key=True, autoincrement=False),
        sa.Column("part", sa.String(32), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False),
        if_not_exists=True,
        sqlite_with_rowid=False,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    # An upload's address was stored as /users/ID/portrait?v=VERSION.
    version = f"substr(portrait_url, length(portrait_url) - {VERSION_LENGTH - 1})"
    uploaded = "id IN (SELECT user_id FROM portraits) AND portrait_url IS NOT NULL"
    op.execute(f"UPDATE users SET portrait_version = {version} WHERE {uploaded}")
    op.execute(f"UPDATE users SET portrait_url = NULL WHERE {uploaded}")
    # Only a service suspends with no user as the author. Bulk actions are always a moderator's.
    op.execute(
        """UPDATE users SET suspended_by = coalesce((
            SELECT CASE WHEN action = 'suspend' AND actor_id IS NULL THEN 'service' END
            FROM audit_log
            WHERE action IN ('suspend', 'lift-suspension', 'undo') AND (user_id = users.id
                OR bulk_id IN (SELECT bulk_id FROM bulk_members WHERE user_id = users.id))
            ORDER BY id DESC LIMIT 1
        ), 'moderator') WHERE status = 'suspended'"""
    )


def downgrade() -> None:
    raise NotImplementedError("Keys would lose their scopes. Restore a backup instead.")


def add(table: str, column: sa.Column[Any]) -> None:
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
    if column.name not in {one["name"] for one in present}:
        op.add_column(table, column)
