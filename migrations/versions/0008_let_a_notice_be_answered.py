"""Let a notice be answered, which marks that one alone as read"""

import sqlalchemy as sa
from alembic import context, op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    """It can be run again, as MySQL keeps the column after an interruption."""
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns("notices")
    if "answered" not in {column["name"] for column in present}:
        op.add_column(
            "notices", sa.Column("answered", sa.Boolean, nullable=False, server_default=sa.false())
        )


def downgrade() -> None:
    op.drop_column("notices", "answered")
