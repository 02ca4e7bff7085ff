"""Take it with you: downloads of one's own lists, and following everyone on a list."""

from collections import Counter
from typing import Annotated
from urllib.parse import urlsplit

from flask import Blueprint, Response, stream_with_context, url_for
from itsdangerous import BadData, URLSafeSerializer
from msgspec import Meta, Struct

from follows.accounts.callers import Actor
from follows.db.records import Card, Profile
from follows.errors import Invalid
from follows.graph import batches
from follows.transfer.personal import downloads, moving, reading
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef
from follows.web.auth import cookies
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("transfer", __name__)

_RAW = ("text/csv", "text/plain", "application/octet-stream")
_DOUBTS: dict[reading.Doubt, str] = {
    "no-header": (
        "This list has no header, so it could be a list of blocked accounts: Mastodon’s looks just "
        "the same. Check that these are people you want to follow."
    ),
    "followers": "This is a list of followers, not of people you followed.",
}

Text = Annotated[
    str,
    Meta(description="A handle on each line, or the text of a CSV file.", examples=["alice\nbob"]),
]
Token = Annotated[str, Meta(description="Stands for a previewed list.", examples=[""])]
Chosen = Annotated[
    list[UserRef] | None,
    Meta(description="Which matches and guesses to follow. Left out, it is every match."),
]


class Downloads(Struct):
    followers: str
    following: str
    blocks: str


class ListToPreview(Struct):
    list: Text = ""


class ListToImport(Struct):
    follow: Chosen = None
    list: Text = ""
    token: Token = ""


class PreviewRow(Struct):
    line: int
    entry: str
    finding: moving.Finding
    user: schemas.Person | None


class ImportWarning(Struct):
    code: reading.Doubt
    message: str


class ImportPreview(Struct):
    items: list[PreviewRow]
    warnings: list[ImportWarning]
    token: Token


class ImportedRow(Struct):
    """`outcome` is `followed`, `requested`, `not-chosen`, `postponed`, a finding of the preview,
    or the code of a refusal, which `message` explains."""

    line: int
    entry: str
    outcome: Annotated[str, Meta(examples=["followed"])]
    message: str
    user: schemas.Person | None


class ImportResult(Struct):
    items: list[ImportedRow]
    counts: dict[str, int]
    warnings: list[ImportWarning]


@bp.get("/settings/transfer")
@api("signed-in", replies={200: Downloads})
def settings(me: Profile) -> Response:
    """Where to download the caller's lists."""
    links = Downloads(
        *(url_for(".download", user_id=me.id, which=name) for name in Downloads.__struct_fields__)
    )
    return respond(links, page="transfer/settings.html")


@bp.get("/users/<user:user_id>/<any(followers, following, blocks):which>.csv")
@api("user", replies={200: "text/csv"})
def download(actor: Actor, which: downloads.List) -> Response:
    """Download a list as CSV, oldest first.

    A name that a spreadsheet would run as a formula has an apostrophe before it.
    """
    pieces = downloads.as_csv(actor, which)
    headers = {
        "Content-Disposition": f"attachment; filename={which}.csv",
        "Cache-Control": "no-store",
    }
    return Response(stream_with_context(pieces), mimetype="text/csv", headers=headers)


@bp.post("/users/<user:user_id>/follow/import/preview")
@api("user", replies={200: ImportPreview}, uploads=_RAW, form="transfer.settings")
def preview(actor: Actor, body: ListToPreview) -> Response:
    """See who is on a list, and follow nobody yet.

    It takes handles, a following download or a Mastodon follow list, of up to 10,000 rows: as
    `list`, as a `text/csv` body, or in a form's field `file`. A list of blocks is refused.
    """
    upload = _upload(body.list)
    rows = _found(actor, upload)
    items = [PreviewRow(row.line, row.entry, row.finding, _person(row.user)) for row in rows]
    return respond(
        ImportPreview(items, _warnings(upload), _tokens().dumps(upload.rows)),
        page="transfer/preview.html",
        partial="transfer/_preview.html",
        context={"rows": rows, "most": batches.LARGEST},
    )


@bp.post("/users/<user:user_id>/follow/import")
@api("user", replies={200: ImportResult}, uploads=_RAW, form="transfer.settings")
def follow_all(actor: Actor, body: ListToImport) -> Response:
    """Follow the people on a list.

    It takes the list as the preview does, or the preview's `token`. Blocks, privacy and the
    follow limits apply. Rows past the first 1,000 follows are `postponed`: send it again.
    """
    upload = _previewed(body.token) if body.token else _upload(body.list)
    chosen = None if body.follow is None else set(user_ids.resolve_all(body.follow))
    results = moving.follow(actor, _found(actor, upload), chosen)
    items = [
        ImportedRow(row.line, row.entry, outcome, refusal, _person(row.user))
        for row, outcome, refusal in results
    ]
    counts = Counter(item.outcome for item in items)
    return respond(
        ImportResult(items, counts, _warnings(upload)),
        page="transfer/result.html",
        partial="transfer/_result.html",
        context={"results": results},
    )


def _upload(pasted: str) -> reading.Upload:
    if request.mimetype in _RAW:
        return reading.read(request.get_data(), "file")
    file = request.files.get("file")
    if file and pasted.strip():
        raise Invalid("list", "both", "Choose a file or paste a list, not both.")
    if file:
        return reading.read(file.read(), "file")
    if not pasted.strip():
        raise Invalid("list", "required", "Choose a file, or paste a list of handles.")
    return reading.read(pasted.encode(errors="replace"), "list")


def _tokens() -> URLSafeSerializer:
    """A token is the list itself, compressed, so that nothing is stored between the two steps."""
    return URLSafeSerializer(cookies.secret_key(), "previewed list")


def _previewed(token: str) -> reading.Upload:
    try:
        return reading.Upload([reading.Listed(*row) for row in _tokens().loads(token)], [])
    except (BadData, UnicodeError):
        raise Invalid("token", "invalid", "That is not a preview’s token. Preview again.") from None


def _found(actor: Actor, upload: reading.Upload) -> list[moving.Row]:
    return moving.preview(actor, upload.rows, urlsplit(request.site_origin).netloc.lower())


def _person(card: Card | None) -> schemas.Person | None:
    return schemas.person(schemas.Person, card, request.caller.service) if card else None


def _warnings(upload: reading.Upload) -> list[ImportWarning]:
    return [ImportWarning(doubt, _DOUBTS[doubt]) for doubt in upload.doubts]
