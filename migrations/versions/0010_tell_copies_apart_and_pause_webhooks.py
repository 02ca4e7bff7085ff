"""Tell a copy of the database from its original, and let webhooks be paused"""

import sqlalchemy as sa
from alembic import context, op

revision = "0010"
down_revision = "0009"

COLUMNS = [
    ("site", "cache_namespace", 32),
    ("site", "cache_locations", 500),
    ("webhooks", "paused_because", 32),
    ("webhooks", "sent_from", 2000),
]


def upgrade() -> None:
    """It can be run again, as MySQL keeps the columns after an interruption."""
    for table, name, length in COLUMNS:
        present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
        if name not in {column["name"] for column in present}:
            op.add_column(table, sa.Column(name, sa.String(length)))


def downgrade() -> None:
    for table, name, _ in COLUMNS:
        op.drop_column(table, name)
