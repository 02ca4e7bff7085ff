"""The Redis helper: read, fill and write. The rules themselves are in scripts/."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from flask import current_app

from follows.cache.changes import Change, detail, encoded
from follows.cache.client import Client
from follows.cache.nodes import Command
from follows.db.records import Entry, Profile, Side, Window

LIST_CAPACITY = 1000

_PROFILES = msgspec.json.Decoder(list[Profile | bool], strict=False)
_PAGE = msgspec.json.Decoder(tuple[Profile, list[Entry]], strict=False)
_MEMBER = msgspec.json.Decoder(tuple[Profile, bool, Profile | None], strict=False)


class Lease(msgspec.Struct):
    """The right to store what one now reads from SQL about these users."""

    token: str
    user_ids: list[int]


class Member(NamedTuple):
    follow_id: int
    at: int
    mutual: bool
    user_id: int


class Cache:
    """A read gives an answer, a lease to fill it, or None: ask SQL and store nothing."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def profiles(self, user_ids: Sequence[int]) -> tuple[dict[int, Profile], Lease]:
        found: dict[int, Profile] = {}
        lease = Lease(_token(), [])
        wanted = self.by_part(user_ids)
        args: dict[int, Command] = {part: (lease.token, *ids) for part, ids in wanted.items()}
        for part, answer in self.client.read_each("read_profiles", args).items():
            if answer is None:
                continue
            for user_id, profile in zip(wanted[part], _PROFILES.decode(answer), strict=True):
                if isinstance(profile, Profile):
                    found[user_id] = profile
                elif profile:
                    lease.user_ids.append(user_id)
        return found, lease

    def page(
        self, user_id: int, side: Side, window: Window
    ) -> tuple[Profile, list[Entry]] | Lease | None:
        cursor = "" if window.cursor is None else window.cursor
        order = "oldest" if window.oldest_first else "newest"
        answer = self._read_list(
            "read_page", user_id, side, cursor, window.offset, window.limit + 1, order
        )
        return _PAGE.decode(answer) if isinstance(answer, bytes) else answer

    def member(
        self, user_id: int, side: Side, other_id: int
    ) -> tuple[Profile, bool, Profile | None] | Lease | None:
        answer = self._read_list("read_member", user_id, side, other_id)
        return _MEMBER.decode(answer) if isinstance(answer, bytes) else answer

    def fill_profiles(self, lease: Lease, profiles: dict[int, Profile]) -> None:
        args = {
            part: (lease.token, msgspec.json.encode([_fill(profiles[i]) for i in ids]))
            for part, ids in self.by_part(i for i in lease.user_ids if i in profiles).items()
        }
        if args:
            self.client.read_each("fill", args)

    def fill_list(self, lease: Lease, owner: Profile, side: Side, members: list[Member]) -> None:
        scored: list[str] = []
        details: list[str] = []
        for follow_id, at, mutual, user_id in members:
            scored += (str(follow_id), str(user_id))
            details += (f"{side}:{user_id}", detail(at, mutual))
        whole = "1" if len(members) == owner.count(side) else "0"
        fill = _fill(owner) | {"side": side, "whole": whole, "scored": scored, "details": details}
        self.client.read("fill", self.part_of(owner.id), lease.token, msgspec.json.encode([fill]))

    def write(self, changes: dict[int, Change]) -> None:
        """If this is lost, the worker's repair makes up for it."""
        args = {
            part: (LIST_CAPACITY, msgspec.json.encode([changes[user_id] for user_id in ids]))
            for part, ids in self.by_part(changes).items()
        }
        self.client.call_each("write", args)

    def forget(self, user_ids: Iterable[int]) -> None:
        self.client.call_each("forget", self.by_part(user_ids))

    def forget_everything(self) -> None:
        self.client.call_each("forget", dict.fromkeys(range(self.client.parts), ()))

    def by_part(self, user_ids: Iterable[int]) -> dict[int, list[int]]:
        parts = defaultdict(list)
        for user_id in user_ids:
            parts[self.part_of(user_id)].append(user_id)
        return parts

    def part_of(self, user_id: int) -> int:
        return user_id % self.client.parts

    def _read_list(
        self, script: str, user_id: int, side: Side, *args: str | int
    ) -> bytes | Lease | None:
        token = _token()
        answer = self.client.read(script, self.part_of(user_id), token, user_id, side, *args)
        if isinstance(answer, bytes):
            return answer
        return Lease(token, [user_id]) if answer else None


def current_cache() -> Cache | None:
    cache: Cache | None = current_app.extensions.get("follows.cache")
    return cache


def _fill(profile: Profile) -> dict[str, object]:
    return {"id": str(profile.id), "version": str(profile.version), "profile": encoded(profile)}


def _token() -> str:
    return os.urandom(8).hex()
