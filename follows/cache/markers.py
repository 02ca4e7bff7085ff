"""The marker of each part: how far the event log has been applied to it, and how recently."""

import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from follows.cache.client import Client


class Marker(NamedTuple):
    part: int
    # Times are by Redis's clock, which is the one that readers judge the marker's age by.
    read_at: int
    epoch: str
    position: int
    stamp: int
    last_pass: str
    began: int


class Advance(NamedTuple):
    seen: Marker
    epoch: str
    position: int
    stamp: int
    versions: dict[int, int]


def read(client: "Client", part: int) -> Marker | None:
    """Returns None if Redis does not answer, or refuses writes. A missing marker has no epoch."""
    answer = client.call("read_marker", part)
    return None if answer is None else _marker(part, answer)


def read_all(client: "Client", namespace: str | None = None) -> list[Marker]:
    """Returns the markers of the parts that answer."""
    answers = client.call_each("read_marker", client.every_part, namespace)
    if len(answers) == client.parts:
        client.note_all_parts_answered()
    return [_marker(part, answer) for part, answer in answers.items()]


def advance(client: "Client", advances: Sequence[Advance]) -> int:
    """Drops the entries behind `versions` and moves each marker, unless it has changed since.

    Returns how many parts answered.
    """
    args: dict[int, Sequence[str | int]] = {}
    for seen, epoch, position, stamp, versions in advances:
        pairs = [number for pair in versions.items() for number in pair]
        marker = (secrets.token_hex(8), epoch, position, stamp, seen.read_at)
        args[seen.part] = (seen.last_pass, *marker, *pairs)
    return len(client.call_each("repair", args))


def new_epoch() -> str:
    return secrets.token_hex(6)


def _marker(part: int, answer: list[Any]) -> Marker:
    epoch, position, stamp, last_pass, began = ((value or b"").decode() for value in answer[1:])
    return Marker(
        part, answer[0], epoch, int(position or 0), int(stamp or 0), last_pass, int(began or 0)
    )
