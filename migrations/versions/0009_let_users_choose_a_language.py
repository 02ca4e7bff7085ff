"""Let users choose a language"""

import sqlalchemy as sa
from alembic import context, op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    """It can be run again, as MySQL keeps the column after an interruption."""
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns("users")
    if "language" not in {column["name"] for column in present}:
        op.add_column("users", sa.Column("language", sa.String(32)))


def downgrade() -> None:
    op.drop_column("users", "language")
