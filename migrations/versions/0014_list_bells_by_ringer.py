"""Index an account's bells by who rang them, which is the order of its alerts"""

import sqlalchemy as sa
from alembic import context, op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    """It can be run again, as MySQL keeps the index after an interruption."""
    indexes = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_indexes("bells")
    if "ix_bells_ringers" not in {index["name"] for index in indexes}:
        op.create_index("ix_bells_ringers", "bells", ["followee_id", "follower_id"])


def downgrade() -> None:
    op.drop_index("ix_bells_ringers", "bells")
