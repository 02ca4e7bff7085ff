"""The Redis helper: read, fill and write. The rules themselves are in scripts/."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from flask import current_app

from follows.cache import namespace
from follows.cache.changes import Change, detail, encoded
from follows.db.records import Entry, Profile, Side, Window
from follows.errors import Unavailable

if TYPE_CHECKING:
    from follows.cache.client import Client

LIST_CAPACITY = 1000

_PROFILES = msgspec.json.Decoder(list[Profile | bool], strict=False)
_PAGE = msgspec.json.Decoder(tuple[Profile, list[Entry]], strict=False)
_MEMBER = msgspec.json.Decoder(tuple[Profile, bool, Profile | None], strict=False)


class FillPermit(msgspec.Struct):
    """The right to store what is now read from SQL about these users. A write cancels it."""

    token: str
    user_ids: list[int]


class Member(NamedTuple):
    follow_id: int
    at: int
    mutual: bool
    user_id: int


class Cache:
    """A read gives an answer, a permit to fill it, or None: ask SQL and store nothing."""

    def __init__(self, client: "Client") -> None:
        self.client = client

    def profiles(self, user_ids: Sequence[int]) -> tuple[dict[int, Profile], FillPermit]:
        found: dict[int, Profile] = {}
        permit = FillPermit(_token(), [])
        wanted = self.by_part(user_ids)
        args: dict[int, Sequence[str | int]] = {
            part: (permit.token, *ids) for part, ids in wanted.items()
        }
        for part, answer in self.client.read_each("read_profiles", args).items():
            if answer is None:
                continue
            for user_id, profile in zip(wanted[part], _PROFILES.decode(answer), strict=True):
                if isinstance(profile, Profile):
                    found[user_id] = profile
                elif profile:
                    permit.user_ids.append(user_id)
        return found, permit

    def page(
        self, user_id: int, side: Side, window: Window
    ) -> tuple[Profile, list[Entry]] | FillPermit | None:
        cursor = "" if window.cursor is None else window.cursor
        order = "oldest" if window.oldest_first else "newest"
        answer = self._read_list(
            "read_page", user_id, side, cursor, window.offset, window.limit + 1, order
        )
        return _PAGE.decode(answer) if isinstance(answer, bytes) else answer

    def member(
        self, user_id: int, side: Side, other_id: int
    ) -> tuple[Profile, bool, Profile | None] | FillPermit | None:
        answer = self._read_list("read_member", user_id, side, other_id)
        return _MEMBER.decode(answer) if isinstance(answer, bytes) else answer

    def fill_profiles(self, permit: FillPermit, profiles: dict[int, Profile]) -> None:
        args = {
            part: (permit.token, msgspec.json.encode([_fill(profiles[i]) for i in ids]))
            for part, ids in self.by_part(i for i in permit.user_ids if i in profiles).items()
        }
        if args:
            self.client.read_each("fill", args)

    def fill_list(
        self, permit: FillPermit, owner: Profile, side: Side, members: list[Member]
    ) -> None:
        scored: list[str] = []
        details: list[str] = []
        for follow_id, at, mutual, user_id in members:
            scored += (str(follow_id), str(user_id))
            details += (f"{side}:{user_id}", detail(at, mutual))
        whole = "1" if len(members) == owner.count(side) else "0"
        fill = _fill(owner) | {"side": side, "whole": whole, "scored": scored, "details": details}
        self.client.read("fill", self.part_of(owner.id), permit.token, msgspec.json.encode([fill]))

    def write(self, changes: dict[int, Change]) -> None:
        """Tells Redis of a commit. If the call is lost, the worker's repair makes up for it."""
        args = {
            part: (LIST_CAPACITY, msgspec.json.encode([changes[user_id] for user_id in ids]))
            for part, ids in self.by_part(changes).items()
        }
        has_marker = self.client.call_each("write", args)
        # The site may have a new namespace, which a process with no worker learns in no other way.
        if not (self.client.namespace and all(has_marker.values())):
            with suppress(Unavailable):
                if namespace.refresh(self.client):
                    self.client.call_each("write", args)

    def forget(self, user_ids: Iterable[int]) -> None:
        self.client.call_each("forget", self.by_part(user_ids))

    def forget_everything(self) -> None:
        self.client.call_each("forget", self.client.every_part)

    def by_part(self, user_ids: Iterable[int]) -> dict[int, list[int]]:
        parts = defaultdict(list)
        for user_id in user_ids:
            parts[self.part_of(user_id)].append(user_id)
        return parts

    def part_of(self, user_id: int) -> int:
        return user_id % self.client.parts

    def _read_list(
        self, script: str, user_id: int, side: Side, *args: str | int
    ) -> bytes | FillPermit | None:
        token = _token()
        answer = self.client.read(script, self.part_of(user_id), token, user_id, side, *args)
        if isinstance(answer, bytes):
            return answer
        return FillPermit(token, [user_id]) if answer else None


def current_cache() -> Cache | None:
    cache: Cache | None = current_app.extensions.get("follows.cache")
    return cache


def _fill(profile: Profile) -> dict[str, object]:
    return {"id": str(profile.id), "version": str(profile.version), "profile": encoded(profile)}


def _token() -> str:
    return os.urandom(8).hex()
