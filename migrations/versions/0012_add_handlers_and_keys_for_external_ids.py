"""Let a webhook be a function of the host's, and a key name users only by external ids"""

from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0012"
down_revision = "0011"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    add("api_keys", "external_ids", sa.Boolean, nullable=False, server_default=sa.false())
    add("webhooks", "handler", sa.String(200))
    add("webhooks", "runner", sa.String(64), nullable=False, server_default="")
    add("webhooks", "runner_until", BIG, nullable=False, server_default=sa.text("0"))
    indexes = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_indexes("webhooks")
    if "ix_webhooks_handler" not in {index["name"] for index in indexes}:
        op.create_index("ix_webhooks_handler", "webhooks", ["handler"], unique=True)


def downgrade() -> None:
    op.execute("DELETE FROM webhooks WHERE handler IS NOT NULL")
    op.drop_index("ix_webhooks_handler", "webhooks")
    for column in ("handler", "runner", "runner_until"):
        op.drop_column("webhooks", column)
    op.drop_column("api_keys", "external_ids")


def add(table: str, name: str, kind: Any, **options: Any) -> None:
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
    if name not in {column["name"] for column in present}:
        op.add_column(table, sa.Column(name, kind, **options))
