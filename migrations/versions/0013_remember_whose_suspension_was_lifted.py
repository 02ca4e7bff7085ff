"""Remember whose suspension a bulk action lifted, so that its undo can give it back"""

import sqlalchemy as sa
from alembic import context, op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    """It can be run again, as MySQL keeps a step that came before an interruption."""
    offline = context.is_offline_mode()
    present = [] if offline else sa.inspect(op.get_bind()).get_columns("bulk_members")
    if "suspended_by" not in {column["name"] for column in present}:
        op.add_column("bulk_members", sa.Column("suspended_by", sa.String(32)))


def downgrade() -> None:
    op.drop_column("bulk_members", "suspended_by")
