"""`@api`: a view declares once who may call it, what it takes and what it gives.

The declaration is enforced before the view is entered, and /openapi.json is made from it.

    @bp.post("/users/<user:user_id>/follow")
    @api("user", replies={201: Followed, 200: Followed})
    def follow(actor: Actor, body: NewFollow) -> Response:
        '''A summary. Further paragraphs are the description.'''

A view is given the parameters that it names: those of its path, the `caller`, `me` (the caller's
profile), the `actor` (the user in the path, under the access "user"), and a `body` or a `query`,
parsed into their types. A user's write also counts towards their rate.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any, NamedTuple, get_type_hints

from flask import Response
from msgspec import Struct

from follows.accounts import write_rate
from follows.accounts.callers import Actor
from follows.accounts.scopes import Need
from follows.errors import Invalid, Problem
from follows.web import errors, parsing
from follows.web.api import preconditions
from follows.web.auth.access import Access, admit
from follows.web.pages import forms
from follows.web.request import request

View = Callable[..., Response]
# A reply holds a struct, something else than JSON under its media type, or nothing.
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
    checks: forms.Checks | None = None,
    keyless_in_open_mode: bool = False,
) -> Callable[[View], View]:
    """Declares a view. `access` says who may call it, and `replies` what each status holds.

    `scope` is what a service key needs, if not the usual one for the access. `uploads` are the
    media types of bodies that the view reads itself. `form` is the view whose page shows a
    browser's refused form again, and `checks` find the faults of its other fields for that page.
    `keyless_in_open_mode` lifts the need for a key while FOLLOWS_OPEN_API is on.
    """

    def decorate(view: View) -> View:
        types = get_type_hints(view)
        wanted = [name for name in types if name != "return"]
        body, query = types.get("body"), types.get("query")

        def call(path: dict[str, Any], actor: Actor | None) -> Response:
            caller = request.caller
            given = dict(path, actor=actor, caller=caller, me=caller.user)
            if query:
                given["query"] = parsing.read_query(query)
            if body:
                given["body"] = body() if request.mimetype in uploads else parsing.read_body(body)
            return view(*[given[name] for name in wanted])

        @wraps(view)
        def guarded(**path: Any) -> Response:
            try:
                actor = admit(access, scope, path.get("user_id"), keyless_in_open_mode)
                # With a problem, this view is only drawing the form that another one has refused.
                if request.method in ("GET", "HEAD") or request.problem:
                    return call(path, actor)
                with _counted(access), preconditions.required(path):
                    return call(path, actor)
            except Problem as problem:
                if not (form and forms.can_be_put_right(problem)):
                    raise
                if checks and isinstance(problem, Invalid):
                    forms.add_other_faults(problem, checks)
                return errors.show_again(form, path, problem)

        vars(guarded)["endpoint"] = Endpoint(access, replies, body, query, uploads, scope, form)
        return guarded

    return decorate


def _counted(access: Access) -> AbstractContextManager[None]:
    caller = request.caller
    # Signing out is never refused, and signing in is counted once it is known who does it.
    if caller.user is None or access in ("anyone", "browser"):
        return nullcontext()
    guards_account = request.blueprint == "credentials" and caller.may_set_credentials
    return write_rate.counted(caller.user.id, "credentials" if guards_account else "change")
