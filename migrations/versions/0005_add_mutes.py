"""Add mutes"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    # MySQL keeps a table that was made before an interruption.
    op.drop_table("mutes", if_exists=True)
    op.create_table(
        "mutes",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("muter_id", BIG, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("muted_id", BIG, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.UniqueConstraint("muter_id", "muted_id"),
        sa.Index("ix_mutes_muted_id", "muted_id"),
        sqlite_autoincrement=True,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )


def downgrade() -> None:
    op.drop_table("mutes")
