"""The rule of who sees whom, as SQL conditions on a reader and an author.

Feeds, sifting and alerts are all built from these. They go by the two users' present status, and
not by how far a job has got with their follows, so a change counts at once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, or_, select

from follows.db import planner
from follows.db.models import ArchivedFollow, Follow, FollowRequest, Job, User
from follows.graph.relations import BLOCK, MUTE
from follows.graph.requests import ACCEPT_ALL

Condition = ColumnElement[bool]

# No row has this id. It stands for a visitor, and for someone whom the site has not met.
STRANGER = -1


class Party(NamedTuple):
    """A reader or an author in a query. None of the conditions holds for a stranger."""

    id: Any
    # They are suspended or deleted.
    gone: Condition
    private: Condition
    restricted: Condition


def _party(user_id: Any, holds: Callable[[Any], Condition]) -> Party:
    conditions = (~planner.is_active(), User.private, User.restricted)
    return Party(user_id, *map(holds, conditions))


def with_id(user_id: Any) -> Party:
    """The user whose id is in a parameter, or in a column of another table than `users`."""
    user = select(User.id).where(User.id == user_id).correlate_except(User)
    return _party(user_id, lambda condition: planner.found(user.where(condition)))


# The user in each row of a query that reads `users`.
EACH_USER = _party(User.id, lambda condition: condition)

# The accounts that have gone public, and whose requests a job is still accepting.
ACCEPTING = select(Job.subject_id).where(Job.finished_at.is_(None), Job.kind == ACCEPT_ALL.name)


def visible(reader: Party, author: Party) -> Condition:
    """Whether the reader may see another's posts. One's own are always visible and wanted."""
    blocked = _found(BLOCK.row(reader.id, author.id)) | _found(BLOCK.row(author.id, reader.id))
    return ~author.gone & ~blocked & (~author.private | follows(reader, author))


def wanted(reader: Party, author: Party) -> Condition:
    """Whether another's posts belong in a listing that the reader did not ask for by name."""
    unrestricted = ~author.restricted | follows(reader, author)
    return visible(reader, author) & ~mutes(reader, author) & unrestricted


def mutes(reader: Party, author: Party) -> Condition:
    return _found(MUTE.row(reader.id, author.id))


def follows(reader: Party, author: Party) -> Condition:
    return or_(
        *(
            _found(select(table.id).filter_by(follower_id=reader.id, followee_id=author.id))
            & counts
            for table, counts in tables_of_follows(reader, author).items()
        )
    )


def tables_of_follows(reader: Party, author: Party) -> dict[Any, Condition]:
    """Each table whose row between the two can be a follow, and when it counts as one."""
    present = ~reader.gone & ~author.gone
    about_to_be_accepted = author.id.in_(ACCEPTING) & ~author.private & ~reader.restricted
    return {
        Follow: present,
        # After a suspension is lifted, a job brings these back.
        ArchivedFollow: present,
        FollowRequest: about_to_be_accepted & present,
    }


def _found(row: Any) -> Condition:
    """The row's table is read anew, also where the enclosing query reads it too."""
    return planner.found(row.correlate_except(row.selected_columns[0].table))
