"""The ways to name a user: 2, "2", "me" in a path, and for services "ext:VALUE"."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta
from werkzeug.routing import BaseConverter

from follows.accounts import callers, users
from follows.db.records import LARGEST_ID
from follows.web.request import request

# No user has it, so the unknown and the impossible get their 404 at the same step.
NOBODY = -1

UserRef = Annotated[
    int | Annotated[str, Meta(pattern=r"^(-?[0-9]+|ext:[\s\S]+)$")],
    Meta(
        description="A user's id. A service may write `ext:VALUE`.",
        examples=[2],
        extra={"expected": "a whole number"},
    ),
]


class _Name(str):
    """Left for the gate to look up, which knows by then who is asking."""


class UserConverter(BaseConverter):
    regex = r"-?[0-9]+|me|ext:[^/]+"
    # Werkzeug takes that slash to mean several segments, and would try each route in turn.
    part_isolating = True

    def to_python(self, value: str) -> int | str:
        return _Name(value) if value[0].isalpha() else _number(value)


def resolve_in_path(arguments: dict[str, Any]) -> None:
    for name, value in arguments.items():
        if isinstance(value, _Name):
            is_me = value == "me"
            arguments[name] = callers.require_user(request.caller).id if is_me else resolve(value)


def resolve(ref: int | str) -> int:
    return resolve_all([ref])[0]


def resolve_all(refs: Sequence[int | str]) -> list[int]:
    external = {ref: ref[4:] for ref in refs if isinstance(ref, str) and ref.startswith("ext:")}
    known = {}
    if external:
        callers.require_service(request.caller)
        known = users.ids_by_external_id(list(external.values()))
    return [
        known.get(external[ref], NOBODY)
        if isinstance(ref, str) and ref in external
        else _number(ref)
        for ref in refs
    ]


def as_given(ref: int | str) -> int | str:
    """For a reply that names users in the caller's own terms, whether they exist or not."""
    is_number = isinstance(ref, str) and not ref.startswith("ext:") and len(ref) < 40
    if is_number or isinstance(ref, int):
        return int(ref)
    return ref.encode(errors="replace").decode()


def _number(ref: int | str) -> int:
    # Python refuses to convert thousands of digits.
    number = ref if isinstance(ref, int) else int(ref) if len(ref) < 40 else NOBODY
    return number if 0 <= number <= LARGEST_ID else NOBODY
