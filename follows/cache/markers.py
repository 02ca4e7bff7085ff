"""The marker of each part: how far the event log has been applied to it, and how recently."""

import secrets
from typing import NamedTuple

from follows.cache.client import FAILED, Client


class Marker(NamedTuple):
    part: int
    # By Redis's clock, which is the one that readers judge the marker's age by.
    read_at: int
    epoch: str
    position: int
    stamp: int
    last_pass: str


def read(client: Client, part: int) -> Marker | None:
    """None if Redis does not answer. A missing marker has no epoch."""
    answer = client.call("read_marker", part)
    if answer is FAILED:
        return None
    epoch, position, stamp, last_pass = ((value or b"").decode() for value in answer[1:])
    return Marker(part, answer[0], epoch, int(position or 0), int(stamp or 0), last_pass)


def advance(
    client: Client, seen: Marker, epoch: str, position: int, stamp: int, versions: dict[int, int]
) -> bool:
    """Drops the entries behind `versions` and moves the marker, unless that has changed since.

    Returns whether it did.
    """
    pairs = [number for pair in versions.items() for number in pair]
    marker = (secrets.token_hex(8), epoch, position, stamp, seen.read_at)
    return bool(client.call("repair", seen.part, seen.last_pass, *marker, *pairs) == 1)


def new_epoch() -> str:
    return secrets.token_hex(6)
