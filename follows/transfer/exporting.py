"""Every follow of the site, as of one moment."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from sqlalchemy import select

from follows.common import clock
from follows.db.connection import Row, snapshot
from follows.db.models import Follow
from follows.db.parameters import number
from follows.transfer.progress import Progress, silent

_FOLLOWS = (
    select(Follow.id, Follow.follower_id, Follow.followee_id, Follow.created_at)
    .where(Follow.id > number("after"))
    .order_by(Follow.id)
    .limit(10_000)
)


def every_follow() -> Iterator[Sequence[Row]]:
    """Batches of id, follower, followee and time, oldest first."""
    with snapshot(long=True) as reader:
        after = 0
        while batch := reader.rows(_FOLLOWS, after=after):
            yield batch
            after = batch[-1][0]


def export_graph(file: TextIO, progress: Progress = silent) -> int:
    """Returns the number of follows."""
    file.write("follower_id,followee_id,created_at\n")
    count = 0
    for batch in every_follow():
        file.writelines(f"{one},{other},{clock.iso(time)}\n" for _, one, other, time in batch)
        count += len(batch)
        progress("Writing follows", count, None)
    return count
