"""`If-Match` and `If-None-Match` on a write, as RFC 9110 has them.

The tags are compared with the one that a `GET` of the same address gives this caller now.
"""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from flask import Flask, current_app
from werkzeug import Response

from follows.accounts import external_ids
from follows.errors import precondition_failed
from follows.store import reads
from follows.store.transaction import Transaction, once_locked
from follows.web.request import request

HEADERS = ("If-Match", "If-None-Match")


@contextmanager
def required(path: Mapping[str, Any]) -> Iterator[None]:
    """Refuses the write unless they hold, also if the user in the path changes before it."""
    if not any(name in request.headers for name in HEADERS):
        yield
        return
    is_upsert = "external_id" in path
    user_id = path.get("user_id", path.get("thing_id", -1))
    if is_upsert:
        user_id = external_ids.owner_ids([path["external_id"]]).get(path["external_id"], -1)
    # The version is read first, and through the same cache, so that it is no newer than the tag.
    user = reads.profiles([user_id]).get(user_id)
    current = _get()
    # A suspended user cannot be read, but a host can still put them.
    exists = current.status_code == 200 or (is_upsert and user is not None)
    tag = current.get_etag()[0] or ""
    if "If-Match" in request.headers and not (exists and request.if_match.contains(tag)):
        raise precondition_failed()
    if exists and request.if_none_match.contains_weak(tag):
        raise precondition_failed()

    def require_unchanged(tx: Transaction) -> None:
        if user and tx.users[user_id].version != user.version:
            raise precondition_failed()

    with once_locked(user_id, require_unchanged):
        yield


def _get() -> Response:
    environ = {name: value for name, value in request.environ.items() if "HTTP_IF_" not in name}
    environ |= {
        "REQUEST_METHOD": "GET",
        "HTTP_ACCEPT": "application/json",
        "CONTENT_LENGTH": "0",
        "wsgi.input": io.BytesIO(),
    }
    # It goes past our middleware, which has run already. A new context gives it its own `g`.
    with current_app.app_context():
        response = Response.from_app(partial(Flask.wsgi_app, current_app), environ)
        response.close()
    return response
