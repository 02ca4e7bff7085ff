"""Hold a cleared handle in its owner's name, and keep a preview's reason"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0007"
down_revision = "0006"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
HELD_SECONDS = 30 * 24 * 3600
# The hold and its audit entry were written in one transaction, but each read the clock.
SLACK_SECONDS = 2

Row = sa.Row[Any]

HOLDS = sa.text("""
    SELECT handle, user_id, expires_at - :held AS made FROM held_handles
    WHERE NOT cleared AND user_id IN (SELECT actor_id FROM audit_log WHERE action = 'clear-profile')
""")
CLEARINGS = sa.text("""
    SELECT actor_id, user_id, created_at FROM audit_log
    WHERE action = 'clear-profile' AND detail LIKE '%handle%'
""")
OWN_CHANGES = sa.text("""
    SELECT count(*) FROM events WHERE user_id = :user AND created_at BETWEEN :first AND :last
    AND type IN ('user.updated', 'user.deleted')
""")
REPORTED_AS = sa.text("SELECT handle FROM reports WHERE user_id = :user")
NAME = sa.text("SELECT name FROM users WHERE id = :user")
MEND = sa.text("UPDATE held_handles SET user_id = :owner, cleared = :yes WHERE handle = :handle")


def upgrade() -> None:
    """Each step can be run again, as MySQL keeps those before an interruption."""
    if context.is_offline_mode() and context.get_starting_revision_argument():
        raise NotImplementedError("This reads the audit log, so run it without --sql.")
    add("bulk_actions", sa.Column("draft", sa.Text))
    add("held_handles", sa.Column("cleared", sa.Boolean, nullable=False, server_default=sa.false()))
    if op.get_context().dialect.name == "sqlite":
        remake_on_sqlite()
    else:
        op.alter_column("held_handles", "user_id", existing_type=BIG, nullable=True)
    if not context.is_offline_mode():
        mend_holds(op.get_bind())


def downgrade() -> None:
    raise NotImplementedError("Cleared handles could be taken back. Restore a backup instead.")


def add(table: str, column: sa.Column[Any]) -> None:
    present = [] if context.is_offline_mode() else sa.inspect(op.get_bind()).get_columns(table)
    if column.name not in {one["name"] for one in present}:
        op.add_column(table, column)


def remake_on_sqlite() -> None:
    """Spelled out, since `--sql` has no database to read the table's shape from."""
    op.rename_table("held_handles", "held_before")
    op.create_table(
        "held_handles",
        sa.Column("handle", sa.String(30), primary_key=True),
        sa.Column("user_id", BIG, sa.ForeignKey("users.id")),
        sa.Column("external_id", sa.String(255)),
        sa.Column("expires_at", BIG, nullable=False),
        sa.Column("cleared", sa.Boolean, nullable=False, server_default=sa.false()),
        sqlite_with_rowid=False,
    )
    op.execute("INSERT INTO held_handles SELECT * FROM held_before")
    op.drop_table("held_before")
    for column in ("user_id", "expires_at"):
        op.create_index(f"ix_held_handles_{column}", "held_handles", [column])


def mend_holds(bind: sa.Connection) -> None:
    """Release 1.0 held a cleared handle in the moderator's name, like one of their own.

    What tells the two apart is the audit entry that was written at the same moment.
    """
    by_moment = defaultdict(list)
    for clearing in bind.execute(CLEARINGS):
        by_moment[clearing.actor_id, clearing.created_at].append(clearing.user_id)
    mended = []
    for hold in bind.execute(HOLDS, {"held": HELD_SECONDS}).all():
        moments = range(hold.made, hold.made + SLACK_SECONDS + 1)
        if cleared := [users for at in moments if (users := by_moment.get((hold.user_id, at)))]:
            owner = owner_of(bind, hold, cleared)
            if owner != hold.user_id:
                mended.append({"handle": hold.handle, "owner": owner, "yes": True})
    if mended:
        bind.execute(MEND, mended)


def owner_of(bind: sa.Connection, hold: Row, cleared: Sequence[list[int]]) -> int | None:
    """`cleared` has the users of each second, nearest first. None is nobody's, and is safe."""
    window = {"user": hold.user_id, "first": hold.made - SLACK_SECONDS, "last": hold.made}
    moderator = {hold.user_id} if bind.scalar(OWN_CHANGES, window) else set()
    possible = moderator.union(*cleared)
    likely = {user for user in possible if was_known_as(bind, user, hold.handle)}
    found = likely or moderator.union(cleared[0])
    return found.pop() if len(found) == 1 else None


def was_known_as(bind: sa.Connection, user: int, handle: str) -> bool:
    """By a report about them, or since most handles are made from the name."""
    name = bind.execute(NAME, {"user": user}).scalar_one()
    made = "_".join(re.findall("[a-z0-9]+", name.lower()))
    return handle == made or handle in bind.scalars(REPORTED_AS, {"user": user}).all()
