"""Add webhooks"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0006"
down_revision = "0005"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    # MySQL keeps a table that was made before an interruption.
    op.drop_table("webhooks", if_exists=True)
    op.create_table(
        "webhooks",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("url", sa.String(2000), nullable=False),
        sa.Column("secret", sa.String(64), nullable=False),
        sa.Column("types", sa.String(1000), nullable=False),
        sa.Column("position", BIG, nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("delivery_id", sa.String(64), nullable=False, server_default=""),
        sa.Column("delivery_body", sa.LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql")),
        sa.Column("delivery_end", BIG),
        sa.Column("failures", BIG, nullable=False, server_default=sa.text("0")),
        sa.Column("retry_at_ms", BIG, nullable=False, server_default=sa.text("0")),
        sa.Column("last_error", sa.String(200)),
        sa.Column("last_error_at", BIG),
        sa.Column("last_delivered_at", BIG),
        sqlite_autoincrement=True,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )


def downgrade() -> None:
    op.drop_table("webhooks")
