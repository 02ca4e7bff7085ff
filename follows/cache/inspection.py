"""What readers would believe of a user, for `follows check`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from more_itertools import chunked

from follows.cache.helper import Cache, Member
from follows.db.records import Profile, Side
from follows.errors import Unavailable

# Few enough that full entries do not hold Redis past a request's timeout.
_AT_ONCE = 5


class CachedList(NamedTuple):
    side: Side
    whole: bool
    members: list[Member]


class CachedUser(NamedTuple):
    profile: Profile
    lists: list[CachedList]


def believed(cache: Cache, user_ids: Sequence[int]) -> Iterator[CachedUser]:
    for part, ids in cache.by_part(user_ids).items():
        for some in chunked(ids, _AT_ONCE):
            answer = cache.client.call("inspect", part, *some)
            if answer is None:
                raise Unavailable("redis-unavailable", "Redis does not answer.")
            for profile, *lists in filter(None, answer):
                yield CachedUser(
                    msgspec.json.decode(profile, type=Profile, strict=False),
                    [
                        CachedList(side.decode(), bool(whole), [_member(*row) for row in rows])
                        for side, whole, rows in lists
                    ],
                )


def _member(user_id: bytes, score: bytes, detail: bytes) -> Member:
    at, _, mutual = detail.partition(b",")
    return Member(int(score), int(at or 0), mutual == b"1", int(user_id))
