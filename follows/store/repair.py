"""Replays the event log against Redis, which makes up for every write that did not reach it."""

from sqlalchemy import select

from follows.cache import markers
from follows.cache.helper import Cache
from follows.db import events
from follows.db.compiler import IDS
from follows.db.connection import Reader, snapshot
from follows.db.models import User

# Further behind than this, a cold cache is cheaper than a replay that would hold Redis up.
LONGEST_REPLAY = 10_000

_VERSIONS = select(User.id, User.version).where(User.id.in_(IDS))


class Repairer:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._vouched_for: set[int] = set()

    def start_afresh(self) -> None:
        """For when this worker has not been watching the database, which may be another copy now.

        The log alone cannot show that: the copy may end just at the marker's position, while
        Redis holds later writes that were never given one.
        """
        self._vouched_for.clear()

    def reaches_redis(self) -> bool:
        return markers.read(self.cache.client, 0) is not None

    def run_pass(self) -> bool:
        """Returns whether every part was brought up to date."""
        client = self.cache.client
        # The time is read first: all that was committed by then is numbered next.
        seen = [marker for part in range(client.parts) if (marker := markers.read(client, part))]
        events.number_committed()
        if not seen:
            return False
        with snapshot() as reader:
            oldest, head = events.bounds(reader)
            stamp = _stamp_at(reader, head)
            places = {(marker.position, marker.stamp) for marker in seen}
            replays = {place: _versions_since(reader, *place, oldest, head) for place in places}

        repaired = 0
        for marker in seen:
            versions = replays[marker.position, marker.stamp]
            if versions is None or not marker.epoch or marker.part not in self._vouched_for:
                epoch, versions = markers.new_epoch(), {}
            else:
                epoch = marker.epoch
                versions = {i: versions[i] for i in self.cache.by_part(versions)[marker.part]}
            if markers.advance(client, marker, epoch, head, stamp, versions):
                self._vouched_for.add(marker.part)
                repaired += 1
        if repaired == client.parts:
            client.outage.end()
        return repaired == client.parts


def _versions_since(
    reader: Reader, position: int, stamp: int, oldest: int, head: int
) -> dict[int, int] | None:
    """The users named after `position`, with their versions. None if it cannot be replayed from."""
    replayable = max(oldest, head - LONGEST_REPLAY) <= position <= head
    if not replayable or _stamp_at(reader, position) != stamp:
        return None
    if position == head:
        return {}
    logged = events.after(position, LONGEST_REPLAY, reader)
    named = {i for event in logged for i in (event.user_id, event.other_id) if i is not None}
    return reader.mapping(_VERSIONS, ids=list(named))


def _stamp_at(reader: Reader, position: int) -> int:
    found = events.after(position - 1, 1, reader)
    return found[0].stamp if found and found[0].position == position else 0
