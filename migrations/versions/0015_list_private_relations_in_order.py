"""Index a user's blocks, mutes and sent requests in the order of their lists"""

import sqlalchemy as sa
from alembic import context, op

revision = "0015"
down_revision = "0014"

OWNERS = {"blocks": "blocker_id", "mutes": "muter_id", "follow_requests": "follower_id"}


def upgrade() -> None:
    """It can be run again, as MySQL keeps an index after an interruption."""
    for table, owner in OWNERS.items():
        name = f"ix_{table}_{owner}_id"
        indexes = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_indexes(table)
        if name not in {index["name"] for index in indexes}:
            op.create_index(name, table, [owner, "id"])


def downgrade() -> None:
    for table, owner in OWNERS.items():
        op.drop_index(f"ix_{table}_{owner}_id", table)
