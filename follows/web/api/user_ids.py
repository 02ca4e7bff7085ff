"""The ways to name a user: 2, "2", "me" in a path, and for services "ext:VALUE".

A key that was made with `--external-ids` may not use the numbers.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import quote, unquote

from flask import url_for
from msgspec import UNSET, Meta, Struct, UnsetType
from werkzeug.routing import BaseConverter

from follows.accounts import callers, external_ids
from follows.db.records import LARGEST_ID, Card
from follows.errors import Invalid, Malformed
from follows.graph.relationships import MOST_AT_ONCE
from follows.store import reads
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
# The type of a reply's field such as `follower_external_id`, which `respond` fills in.
ExternalIdBeside = (
    Annotated[str | None, Meta(description="For a key that was made with `--external-ids`.")]
    | UnsetType
)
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
        elif request.caller.external_ids_only and f"<user:{name}>" in str(request.url_rule):
            raise _external_id_expected(name)


def in_header(name: str) -> int:
    """A header holds only ASCII, so an external id is percent-encoded there, as in a path."""
    ref = unquote(request.headers[name].strip())
    if not re.fullmatch(_REF, ref):
        raise Malformed("malformed-header", f"{name} must be a user's id, or ext:VALUE.")
    return resolve(ref, name)


def resolve(ref: int | str, field: str = "user_id") -> int:
    return resolve_all([ref], field)[0]


def resolve_all(refs: Sequence[int | str], field: str = "ids") -> list[int]:
    """Gives the id of each user that a client named in this field, or `NOBODY`."""
    external = {ref: ref[4:] for ref in refs if isinstance(ref, str) and ref.startswith("ext:")}
    if request.caller.external_ids_only and any(ref not in external for ref in refs):
        raise _external_id_expected(field)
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


def url_of(user: Card) -> str:
    """Returns the user's address in the API, in a form that the caller may use."""
    if request.caller.external_ids_only and user.external_id:
        return f"{url_for('people.index')}/ext:{quote(user.external_id, safe='')}"
    return url_for("users.show", user_id=user.id)


def add_external_ids(result: object) -> None:
    """Fills in a reply's `follower_external_id` from its `follower_id`, and so on for each role."""
    unset = {
        name: getattr(result, name.removesuffix("external_id") + "id")
        for name in getattr(result, "__struct_fields__", ())
        if name.endswith("_external_id") and getattr(result, name) is UNSET
    }
    users = reads.profiles(list(unset.values())) if unset else {}
    for name, user_id in unset.items():
        setattr(result, name, users[user_id].external_id if user_id in users else None)


def _external_id_expected(field: str) -> Invalid:
    message = (
        f"This key names users by your own ids, so write {field} as ext:VALUE. "
        "A bare number would be an id of this site's, and could name someone else."
    )
    return Invalid(field, "external-id-expected", message)


def _number(ref: int | str) -> int:
    # Python refuses to convert thousands of digits.
    number = ref if isinstance(ref, int) else int(ref) if len(ref) < 40 else NOBODY
    return number if 0 <= number <= LARGEST_ID else NOBODY
