"""A suspended user cannot sign in, but once they have proved who they are, can take their lists."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, url_for
from msgspec import defstruct

from follows.accounts.callers import Actor
from follows.common import clock
from follows.errors import Forbidden
from follows.i18n import _
from follows.store import reads
from follows.transfer.personal import downloads
from follows.web.api.decorator import api
from follows.web.auth import cookies, host
from follows.web.responses import respond
from follows.web.views.transfer.downloads import FILE_NAME, as_download

bp = Blueprint("suspended", __name__)

PROOF_SECONDS = 15 * clock.MINUTE

SuspendedDownloads = defstruct("SuspendedDownloads", [(name, str) for name in downloads.LISTS])


@contextmanager
def noting_proof() -> Iterator[None]:
    """Wraps a sign-in. A refusal as suspended shows that the password or code was right."""
    try:
        yield
    except Forbidden as refusal:
        if refusal.code == "suspended":
            cookies.seal("suspended", refusal.details["user_id"], PROOF_SECONDS)
        raise


@bp.get("/suspended")
@api("anyone", replies={200: SuspendedDownloads}, scope="nothing")
def lists() -> Response:
    """Where a suspended user downloads their lists.

    It takes the cookie that a sign-in with the right password leaves, for 15 minutes.
    """
    _proven()
    links = SuspendedDownloads(*(url_for(".download", which=name) for name in downloads.LISTS))
    return respond(links, page="sessions/suspended.html")


@bp.get(f"/suspended/{FILE_NAME}")
@api("anyone", replies={200: "text/csv"}, scope="nothing")
def download(which: str) -> Response:
    """Download a suspended user's list, with the follows that the suspension set aside."""
    return as_download(_proven(), which)


def _proven() -> Actor:
    user = host.visit().user
    if user is None and (user_id := cookies.unseal("suspended")) is not None:
        user = reads.stored_profile(user_id)
    if user is None or user.status != "suspended":
        message = _("This is for a suspended account, just after its password was given. Sign in.")
        raise Forbidden("forbidden", message)
    return Actor(user.id)
