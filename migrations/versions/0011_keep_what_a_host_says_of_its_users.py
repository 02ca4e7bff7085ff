"""Keep a host's spelling of a handle, its page for a user, and the ids of those it deleted"""

import hashlib

import sqlalchemy as sa
from alembic import context, op

revision = "0011"
down_revision = "0010"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

DELETED = sa.text("""
    SELECT external_id, max(user_id) FROM held_handles
    WHERE external_id IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM users WHERE users.external_id = held_handles.external_id)
    GROUP BY external_id
""")


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    add("users", sa.Column("handle_spelling", sa.String(150)))
    add("users", sa.Column("url", sa.String(2000)))
    add("users", sa.Column("host_fields", sa.String(100)))
    add("held_handles", sa.Column("last_event_id", BIG))
    indexes = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_indexes("users")
    if "ix_users_handle_spelling" not in {index["name"] for index in indexes}:
        op.create_index("ix_users_handle_spelling", "users", ["handle_spelling"], unique=True)
    # SQLite ignores lengths.
    if op.get_context().dialect.name != "sqlite":
        op.alter_column("reports", "handle", type_=sa.String(150), existing_nullable=False)
    op.drop_table("deleted_external_ids", if_exists=True)
    table = op.create_table(
        "deleted_external_ids",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("user_id", BIG, sa.ForeignKey("users.id"), nullable=False),
        sqlite_with_rowid=False,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    if not context.is_offline_mode():
        deleted = [
            {"digest": hashlib.sha256(value.encode()).hexdigest(), "user_id": user_id}
            for value, user_id in op.get_bind().execute(DELETED)
        ]
        op.bulk_insert(table, deleted)


def downgrade() -> None:
    op.drop_table("deleted_external_ids")
    op.drop_index("ix_users_handle_spelling", "users")
    op.drop_column("held_handles", "last_event_id")
    for column in ("handle_spelling", "url", "host_fields"):
        op.drop_column("users", column)


def add(table: str, column: sa.Column[str] | sa.Column[int]) -> None:
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
    if column.name not in {one["name"] for one in present}:
        op.add_column(table, column)
