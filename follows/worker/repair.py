"""Replays the event log against Redis, which makes up for every write that did not reach it."""

from more_itertools import chunked
from sqlalchemy import select

from follows.cache import markers, namespace
from follows.cache.helper import Cache
from follows.cache.markers import Advance, Marker
from follows.db import events, going_back
from follows.db.connection import Reader, current_database, snapshot
from follows.db.models import User
from follows.db.parameters import IDS

# Further behind than this, a cold cache is cheaper than a replay that would hold Redis up.
LONGEST_REPLAY = 10_000
_IDS_AT_ONCE = 1024

_VERSIONS = select(User.id, User.version).where(User.id.in_(IDS))


class Repairer:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        # For each part, the time on its Redis since which this process has watched the database.
        self._watching_since: dict[int, int] = {}
        self._changes_of_server = 0

    def start_afresh(self) -> None:
        """Stops trusting older markers, because the database may be another copy now.

        The log alone cannot show that: the copy may end just at the marker's position, while
        Redis holds later writes that were never given one.
        """
        self._watching_since.clear()

    def reaches_redis(self) -> bool:
        """A worker that stands by calls this, and so can take over without emptying the cache."""
        return len(self._read_markers()) == self.cache.client.parts

    def run_pass(self) -> bool:
        """Returns whether every part answered."""
        client = self.cache.client
        # The time is read first: all that was committed by then is numbered next.
        seen = self._read_markers()
        events.number_committed()
        if not seen:
            return False
        with snapshot() as reader:
            oldest, head = events.bounds(reader)
            stamp = _stamp_at(reader, head)
            starts = {(marker.position, marker.stamp) for marker in seen}
            replays = {start: _versions_since(reader, *start, oldest, head) for start in starts}
            # These ask over the same connection, as another may lead to another server.
            current_database().check_server(reader)
            if namespace.stored(reader) != client.namespace:
                return True
        self._notice_another_server()
        for start in starts:
            if replays[start] is None:
                going_back.check(*start)

        advances = []
        for marker in seen:
            versions = replays[marker.position, marker.stamp]
            if versions is None or not self._was_watching(marker):
                advances.append(Advance(marker, markers.new_epoch(), head, stamp, {}))
            else:
                own = {i: v for i, v in versions.items() if self.cache.part_of(i) == marker.part}
                advances.append(Advance(marker, marker.epoch, head, stamp, own))
        return markers.advance(client, advances) == client.parts

    def _read_markers(self) -> list[Marker]:
        self._notice_another_server()
        self.cache.client.find_servers()
        seen = markers.read_all(self.cache.client)
        for marker in seen:
            since = self._watching_since.get(marker.part, marker.read_at)
            # Redis's clock can step back, or be another machine's after a fail-over.
            self._watching_since[marker.part] = min(since, marker.read_at)
        return seen

    def _notice_another_server(self) -> None:
        if self._changes_of_server != (count := current_database().changes_of_server):
            self._changes_of_server = count
            self.start_afresh()

    def _was_watching(self, marker: Marker) -> bool:
        since = self._watching_since.get(marker.part)
        return bool(marker.epoch) and since is not None and marker.began >= since


def _versions_since(
    reader: Reader, position: int, stamp: int, oldest: int, head: int
) -> dict[int, int] | None:
    """Returns the versions of the users named after `position`, or None if that is out of reach."""
    replayable = max(oldest, head - LONGEST_REPLAY) <= position <= head
    if not replayable or _stamp_at(reader, position) != stamp:
        return None
    logged = events.after(position, LONGEST_REPLAY, reader) if position < head else []
    named = {i for event in logged for i in (event.user_id, event.other_id) if i is not None}
    versions: dict[int, int] = {}
    for ids in chunked(named, _IDS_AT_ONCE):
        versions |= reader.mapping(_VERSIONS, ids=ids)
    return versions


def _stamp_at(reader: Reader, position: int) -> int:
    found = events.after(position - 1, 1, reader)
    return found[0].stamp if found and found[0].position == position else 0
