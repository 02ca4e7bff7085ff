"""Downloads of a user's own lists."""

from flask import Response, stream_with_context, url_for
from msgspec import defstruct

from follows.accounts.callers import Actor
from follows.db.records import Profile
from follows.transfer.personal import downloads
from follows.web.api.decorator import api
from follows.web.auth import cookies
from follows.web.responses import respond
from follows.web.views.transfer.blueprint import bp

Downloads = defstruct("Downloads", [(name, str) for name in downloads.LISTS])
# This is the end of a route, such as /blocks.csv.
FILE_NAME = f"<any({', '.join(downloads.LISTS)}):which>.csv"


@bp.get("/settings/transfer")
@api("signed-in", replies={200: Downloads})
def settings(me: Profile) -> Response:
    """Where to download the caller's lists."""
    links = Downloads(
        *(url_for(".download", user_id=me.id, which=name) for name in downloads.LISTS)
    )
    return respond(links, page="transfer/settings.html")


@bp.get(f"/users/<user:user_id>/{FILE_NAME}")
@api("user", replies={200: "text/csv"})
def download(actor: Actor, which: str) -> Response:
    """Download a list as CSV, oldest first.

    A name that a spreadsheet would run as a formula has an apostrophe before it. By `proof`,
    an import on this site knows the account again, whatever its handle has become.
    """
    return as_download(actor, which)


def as_download(actor: Actor, which: str) -> Response:
    pieces = downloads.as_csv(actor, which, cookies.secret_key())
    headers = {
        "Content-Disposition": f"attachment; filename={which}.csv",
        "Cache-Control": "no-store",
    }
    return Response(stream_with_context(pieces), mimetype="text/csv", headers=headers)
