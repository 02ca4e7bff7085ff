"""What an import did, and what it has to say about single rows."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Literal, get_args

from msgspec import Struct

from follows.transfer.options import Rows
from follows.transfer.workspace import Spool, Workspace

# Why a row was not stored as the follow, request, block or mute that the source says it is.
LeftOut = Literal[
    "self-follow", "duplicate", "unreadable", "not-a-follow",
    "already-following", "blocked", "unavailable-user", "request", "follow", "already-there",
]  # fmt: skip
AboutUser = Literal["unknown-member", "duplicate-member", "unreadable-member", "changed-handle"]


class Remark(Struct):
    """`source` is a file or a table. In a live table, `line` counts the rows."""

    source: str
    line: int
    kind: LeftOut | AboutUser
    reason: str


class Followed(Struct):
    name: str
    followers: int


class Summary(Struct, kw_only=True):
    dry_run: bool
    rows_are: Rows = "follows"
    rows: int
    # With --as, these are the requests, blocks or mutes that were made.
    follows: int
    # Among the rows of the source, whatever the site held before.
    mutual_pairs: int
    users: int
    merged_users: int
    # The rows that an interrupted run of the same import had dealt with.
    done_earlier: int
    left_out: dict[LeftOut, int]
    about_users: dict[AboutUser, int]
    notes: list[str]
    # These two also describe the source alone. An example is a sentence, such as "Ivy follows Jun".
    examples: list[str] = []
    most_followed: list[Followed] = []


def remarking(work: Workspace) -> AbstractContextManager[Spool]:
    """Opens the scratch table of remarks, to which rows with the fields of `Remark` are added."""
    return work.filling("remarks", source="TEXT", line="BIGINT", kind="TEXT", reason="TEXT")


def counted(work: Workspace) -> tuple[dict[LeftOut, int], dict[AboutUser, int]]:
    """Counts the remarks of each kind, for `Summary.left_out` and `Summary.about_users`."""
    counts: dict[str, int] = dict(work.rows("SELECT kind, count(*) FROM remarks GROUP BY kind"))
    return (
        {kind: counts.get(kind, 0) for kind in get_args(LeftOut)},
        {kind: counts.get(kind, 0) for kind in get_args(AboutUser)},
    )


def remarks(work: Workspace) -> Iterator[Remark]:
    for batch in work.batches("FROM remarks ORDER BY ALL"):
        yield from (Remark(*row) for row in batch)
