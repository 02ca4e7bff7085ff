"""The ways to name a user: 2, "2", "me" in a path, and for services "ext:VALUE"."""

import re
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import unquote

from msgspec import Meta, Struct
from werkzeug.routing import BaseConverter

from follows.accounts import callers, external_ids
from follows.db.records import LARGEST_ID
from follows.errors import Invalid, Malformed
from follows.graph.relationships import MOST_AT_ONCE
from follows.web.paths import SLASH
from follows.web.request import request

# No user has this id. It stands for any that cannot exist, which so gets the usual 404.
NOBODY = -1

_REF = r"^(-?[0-9]+|ext:[\s\S]+)$"

UserRef = Annotated[
    int | Annotated[str, Meta(pattern=_REF)],
    Meta(
        description="A user's id. A service may write `ext:VALUE`.",
        examples=[2],
        extra={"expected": "a whole number"},
    ),
]
IN_A_PATH = {
    "anyOf": [
        {"type": "integer", "format": "int64"},
        {"type": "string", "pattern": f"{_REF}|^me$"},
    ],
    "description": "A user's id, or `me` for the caller. A service may write `ext:VALUE`.",
}


class UsersQuery(Struct, kw_only=True):
    ids: (
        Annotated[
            list[UserRef],
            Meta(max_length=MOST_AT_ONCE, description="Separated by commas."),
        ]
        | None
    ) = None
    id: Annotated[
        list[UserRef],
        Meta(max_length=MOST_AT_ONCE, description="Repeated, for external ids that hold a comma."),
    ] = []

    def refs(self) -> list[int | str] | None:
        """Returns the users that `ids` and `id` name, or None if neither is given."""
        refs = [*(self.ids or ()), *self.id]
        if len(refs) > MOST_AT_ONCE:
            raise Invalid("id", "too-many", f"One call can name {MOST_AT_ONCE} users in all.")
        return refs if refs or self.ids is not None else None


class _Unresolved(str):
    """`me` or `ext:VALUE` in a path. The gate looks it up, once it knows who is asking."""


class UserConverter(BaseConverter):
    regex = r"-?[0-9]+|me|ext:[^/]+"
    # Werkzeug would take the slash in that pattern to mean that it matches several segments.
    part_isolating = True

    def to_python(self, value: str) -> int | str:
        return _Unresolved(value.replace(SLASH, "/")) if value[0].isalpha() else _number(value)


class ExternalIdConverter(BaseConverter):
    def to_python(self, value: str) -> str:
        return value.replace(SLASH, "/")


def resolve_in_path(arguments: dict[str, Any]) -> None:
    for name, value in arguments.items():
        if isinstance(value, _Unresolved):
            is_me = value == "me"
            arguments[name] = callers.require_user(request.caller).id if is_me else resolve(value)


def in_header(name: str) -> int:
    """A header holds only ASCII, so an external id is percent-encoded there, as in a path."""
    ref = unquote(request.headers[name].strip())
    if not re.fullmatch(_REF, ref):
        raise Malformed("malformed-header", f"{name} must be a user's id, or ext:VALUE.")
    return resolve(ref)


def resolve(ref: int | str) -> int:
    return resolve_all([ref])[0]


def resolve_all(refs: Sequence[int | str]) -> list[int]:
    external = {ref: ref[4:] for ref in refs if isinstance(ref, str) and ref.startswith("ext:")}
    known = {}
    if external:
        if not (request.caller.sees_external_ids or "HTTP_FOLLOWS_ACT_AS" in request.environ):
            callers.require_service(request.caller)
        known = external_ids.owner_ids(list(external.values()))
    return [
        known.get(external[ref], NOBODY)
        if isinstance(ref, str) and ref in external
        else _number(ref)
        for ref in refs
    ]


def as_given(ref: int | str) -> int | str:
    """Returns an id as a reply repeats it: in the caller's own terms, whether it exists or not."""
    is_number = isinstance(ref, str) and not ref.startswith("ext:") and len(ref) < 40
    if is_number or isinstance(ref, int):
        return int(ref)
    return ref.encode(errors="replace").decode()


def _number(ref: int | str) -> int:
    # Python refuses to convert thousands of digits.
    number = ref if isinstance(ref, int) else int(ref) if len(ref) < 40 else NOBODY
    return number if 0 <= number <= LARGEST_ID else NOBODY
