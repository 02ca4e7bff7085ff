"""`@api`: a view declares once who may call it, what it takes and what it gives.

The declaration is enforced before the view is entered, and /openapi.json is made from it.

    @bp.post("/users/<user:user_id>/blocks")
    @api("user", replies={201: Blocked, 200: Blocked})
    def block(actor: Actor, body: NewBlock) -> Response:
        '''A summary. Further paragraphs are the description.'''

A view is given the parameters that it names: those of its path, the `caller`, `me` (the caller's
profile), the `actor` (the user in the path, under the access "user"), and a `body` or a `query`,
parsed into their types.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple, get_type_hints

from flask import Response
from msgspec import Struct

from follows.accounts.scopes import Need
from follows.errors import Problem
from follows.web import parsing
from follows.web.auth.access import Access, admit
from follows.web.pages import forms
from follows.web.request import request

View = Callable[..., Response]
# A struct, the media type of anything that is not JSON, or None for no body.
Content = type[Struct] | str | None


class Endpoint(NamedTuple):
    access: Access
    replies: Mapping[int, Content]
    body: type[Struct] | None
    query: type[Struct] | None
    uploads: tuple[str, ...]
    scope: Need | None
    form: str


def api(
    access: Access,
    *,
    replies: Mapping[int, Content],
    scope: Need | None = None,
    uploads: tuple[str, ...] = (),
    form: str = "",
    open_api: bool = False,
) -> Callable[[View], View]:
    """`scope` is what a service key needs, if not what the access usually does.

    `uploads` are media types of bodies that the view reads itself. `form` is the view whose page
    shows a browser's refused form again. With `open_api`, that mode lifts the need for a key.
    """

    def decorate(view: View) -> View:
        types = get_type_hints(view)
        wanted = [name for name in types if name != "return"]
        body, query = types.get("body"), types.get("query")

        @wraps(view)
        def guarded(**path: Any) -> Response:
            try:
                given = dict(path, actor=admit(access, scope, path.get("user_id"), open_api))
                if "caller" in types or "me" in types:
                    given.update(caller=request.caller, me=request.caller.user)
                if query:
                    given["query"] = parsing.read_query(query)
                if body:
                    is_upload = request.mimetype in uploads
                    given["body"] = body() if is_upload else parsing.read_body(body)
                return view(*[given[name] for name in wanted])
            except Problem as problem:
                if not (form and forms.can_be_put_right(problem)):
                    raise
                return forms.show_again(form, path, problem)

        vars(guarded)["endpoint"] = Endpoint(access, replies, body, query, uploads, scope, form)
        return guarded

    return decorate
