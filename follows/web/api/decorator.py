"""How a view describes its JSON twin. /openapi.json and /docs are made from this.

A view reads the request, calls one function and hands one typed result to `respond`:

    @bp.post("/users/<user:user_id>/blocks")
    @api("user", body=NewBlock, replies={201: Blocked, 200: Blocked})
    def block(user_id: int) -> Response:
        '''A summary. Further paragraphs are the description.'''
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import Meta, Struct

View = TypeVar("View", bound=Callable[..., Any])

Access = Literal[
    "anyone", "user", "session", "service",
    "moderator", "moderator-or-service", "admin", "admin-session",
]  # fmt: skip
# A struct, the media type of anything that is not JSON, or None for no body.
Content = type[Struct] | str | None

ACCESS_IN_WORDS: dict[Access, str] = {
    "anyone": "Anyone",
    "user": "That user, or a service",
    "session": "A user who signed in on this site",
    "service": "A service",
    "moderator": "A moderator",
    "moderator-or-service": "A moderator, or a service",
    "admin": "An admin",
    "admin-session": "An admin who signed in on this site",
}


class Endpoint(NamedTuple):
    access: Access
    replies: Mapping[int, Content]
    body: Content
    query: type[Struct] | None


# Named by `one_of`, where msgspec cannot see them.
ALTERNATIVES: list[type[Struct]] = []


def api(
    access: Access,
    *,
    replies: Mapping[int, Content],
    body: Content = None,
    query: type[Struct] | None = None,
) -> Callable[[View], View]:
    """Only describes. The view, or the function it calls, checks the access."""

    def describe(view: View) -> View:
        vars(view)["endpoint"] = Endpoint(access, replies, body, query)
        return view

    return describe


def one_of(*shapes: type[Struct]) -> Meta:
    """For `Annotated[Any, ...]`, as msgspec has no union of structs without a tag."""
    ALTERNATIVES.extend(shapes)
    refs = [{"$ref": f"#/components/schemas/{shape.__name__}"} for shape in shapes]
    return Meta(extra_json_schema={"anyOf": refs})
