"""Downloads of a user's own lists."""

from flask import Response, stream_with_context, url_for
from msgspec import Struct

from follows.accounts.callers import Actor
from follows.db.records import Profile
from follows.transfer.personal import downloads
from follows.web.api.decorator import api
from follows.web.auth import cookies
from follows.web.responses import respond
from follows.web.views.transfer.blueprint import bp


class Downloads(Struct):
    followers: str
    following: str
    blocks: str
    mutes: str


@bp.get("/settings/transfer")
@api("signed-in", replies={200: Downloads})
def settings(me: Profile) -> Response:
    """Where to download the caller's lists."""
    links = Downloads(
        *(url_for(".download", user_id=me.id, which=name) for name in Downloads.__struct_fields__)
    )
    return respond(links, page="transfer/settings.html")


@bp.get("/users/<user:user_id>/<any(followers, following, blocks, mutes):which>.csv")
@api("user", replies={200: "text/csv"})
def download(actor: Actor, which: downloads.List) -> Response:
    """Download a list as CSV, oldest first.

    A name that a spreadsheet would run as a formula has an apostrophe before it. By `proof`,
    an import on this site knows the account again, whatever its handle has become.
    """
    return as_download(actor, which)


def as_download(actor: Actor, which: downloads.List) -> Response:
    pieces = downloads.as_csv(actor, which, cookies.secret_key())
    headers = {
        "Content-Disposition": f"attachment; filename={which}.csv",
        "Cache-Control": "no-store",
    }
    return Response(stream_with_context(pieces), mimetype="text/csv", headers=headers)
