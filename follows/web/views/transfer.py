"""Take it with you: downloads of one's own lists, and importing a list."""

from collections import Counter
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
from flask import Blueprint, Response, stream_with_context, url_for
from itsdangerous import BadData, URLSafeSerializer
from msgspec import Meta, Struct

from follows.accounts.callers import Actor
from follows.db.records import Card, Profile
from follows.errors import Invalid
from follows.graph import batches
from follows.i18n import _, translatable
from follows.transfer.personal import downloads, finding, moving, reading
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef
from follows.web.auth import cookies
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("transfer", __name__)

_RAW = ("text/csv", "text/plain", "application/octet-stream")
Doubt = Literal["no-header", "followers"]
_NO_HEADER: dict[moving.Kind, str] = {
    "following": translatable(
        "This list has no header, so it could be a list of blocked accounts: Mastodon’s looks just "
        "the same. Check that these are people you want to follow."
    ),
    "blocks": translatable(
        "This list does not say what it is. Check that these are people you want to block."
    ),
    "mutes": translatable(
        "This list does not say what it is. Check that these are people you want to mute."
    ),
}
_SAYS: dict[downloads.List, str] = {
    "following": translatable("This is a list of accounts that were followed."),
    "followers": translatable("This is a list of followers, not of people you followed."),
    "blocks": translatable("This is a list of blocked accounts."),
    "mutes": translatable("This is a list of muted accounts."),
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
Places = Annotated[
    list[int] | None,
    Meta(
        description="Which matches and guesses to take, by their places in the preview's `items`, "
        "from 0. Left out, it is every match.",
        examples=[[0]],
    ),
]
Kind = Annotated[
    moving.Kind | None, Meta(description="What to do with the list. Give it here or in the query.")
]
Anyway = Annotated[bool, Meta(description="Take a list that says it is of another kind.")]


class Downloads(Struct):
    followers: str
    following: str
    blocks: str
    mutes: str


class KindQuery(Struct):
    kind: Annotated[moving.Kind | None, Meta(description="For a `text/csv` body.")] = None
    anyway: Anyway = False


class ListToPreview(Struct):
    list: Text = ""


class ListToImport(ListToPreview):
    follow: Chosen = None
    token: Token = ""


class AnyListToPreview(ListToPreview):
    kind: Kind = None
    anyway: Anyway = False
    token: Token = ""


class AnyListToImport(AnyListToPreview):
    rows: Places = None


class _Previewed(Struct, array_like=True):
    """What a token holds. Its rows name accounts by id, so the import takes those it showed."""

    kind: downloads.List | None
    is_unlabelled: bool
    rows: list[finding.Found]
    skipped: list[tuple[int, str]]


class PreviewRow(Struct):
    line: int
    entry: str
    finding: moving.Finding
    user: schemas.Person | None


class ImportWarning(Struct):
    code: Doubt
    message: str


class SkippedLine(Struct):
    """A title, a header or a comment."""

    line: int
    entry: str


class ImportPreview(Struct):
    items: list[PreviewRow]
    warnings: list[ImportWarning]
    token: Token
    skipped: list[SkippedLine]


class ImportedRow(Struct):
    """`outcome` is `followed`, `requested`, `blocked`, `muted`, `not-chosen`, `postponed`, a
    finding of the preview, or the code of a refusal, which `message` explains."""

    line: int
    entry: str
    outcome: Annotated[str, Meta(examples=["followed"])]
    message: str
    user: schemas.Person | None


class ImportResult(Struct):
    items: list[ImportedRow]
    counts: dict[str, int]
    warnings: list[ImportWarning]
    skipped: list[SkippedLine]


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


@bp.post("/users/<user:user_id>/import/preview")
@api("user", replies={200: ImportPreview}, uploads=_RAW, form="transfer.settings")
def preview_list(actor: Actor, body: AnyListToPreview, query: KindQuery) -> Response:
    """See who is on a list of follows, blocks or mutes, and change nothing yet.

    It takes handles, a download or a Mastodon export, of up to 10,000 rows: as `list`, as a
    `text/csv` body, or in a form's field `file`. `kind` is required. A list that says it is of
    another kind is refused, unless `anyway` is true.
    """
    kind, listed = _kind(body, query), _listed(body.list, body.token)
    return _preview(actor, kind, listed, body.anyway or query.anyway)


@bp.post("/users/<user:user_id>/import")
@api("user", replies={200: ImportResult}, uploads=_RAW, form="transfer.settings")
def import_list(actor: Actor, body: AnyListToImport, query: KindQuery) -> Response:
    """Follow, block or mute the accounts on a list.

    It takes the list as the preview does, or the preview's `token`. Blocks, privacy and the
    follow limits apply. Rows past the first 1,000 changes are `postponed`: send it again.
    """
    kind, listed = _kind(body, query), _listed(body.list, body.token)
    return _import(actor, kind, listed, body.anyway or query.anyway, body.rows)


@bp.post("/users/<user:user_id>/follow/import/preview")
@api("user", replies={200: ImportPreview}, uploads=_RAW, form="transfer.settings")
def preview(actor: Actor, body: ListToPreview) -> Response:
    """See who is on a list, and follow nobody yet.

    This is the preview with the kind `following`. A list of followers gets a warning, and a list
    of blocks or mutes is refused.
    """
    listed = _listed(body.list)
    return _preview(actor, "following", listed, listed.kind == "followers")


@bp.post("/users/<user:user_id>/follow/import")
@api("user", replies={200: ImportResult}, uploads=_RAW, form="transfer.settings")
def follow_all(actor: Actor, body: ListToImport) -> Response:
    """Follow the people on a list.

    This is the import with the kind `following`, in which `follow` chooses by user.
    """
    listed, places = _listed(body.list, body.token), None
    if body.follow is not None:
        ids = set(user_ids.resolve_all(body.follow))
        places = [place for place, row in enumerate(listed.rows) if row.user_id in ids]
    return _import(actor, "following", listed, listed.kind == "followers", places)


def _preview(actor: Actor, kind: moving.Kind, listed: _Previewed, anyway: bool) -> Response:
    if request.answer != "json" and not (anyway or listed.kind in (None, kind)):
        return respond(
            None,
            page="transfer/question.html",
            partial="transfer/_question.html",
            message=_(_SAYS[listed.kind or kind]),
            context={"kind": kind, "said": listed.kind, "token": _token(listed, listed.kind)},
        )
    _require_kind(listed, kind, anyway)
    rows = moving.preview(actor, kind, listed.rows)
    items = [PreviewRow(row.line, row.entry, row.finding, _person(row.user)) for row in rows]
    return respond(
        ImportPreview(items, _warnings(listed, kind), _token(listed, kind), _skipped(listed)),
        page="transfer/preview.html",
        partial="transfer/_preview.html",
        context=lambda: {
            "kind": kind,
            "rows": rows,
            "ticked": _ticked(rows),
            "most": batches.LARGEST,
        },
    )


def _ticked(rows: list[moving.Row]) -> set[int]:
    wanted = {"all": ("match", "guess"), "none": ()}.get(request.form.get("tick", ""), ("match",))
    return set(
        [place for place, row in enumerate(rows) if row.finding in wanted][: batches.LARGEST]
    )


def _import(
    actor: Actor, kind: moving.Kind, listed: _Previewed, anyway: bool, places: list[int] | None
) -> Response:
    _require_kind(listed, kind, anyway)
    if places is None:
        places = [place for place, row in enumerate(listed.rows) if row.finding == "match"]
    results = moving.apply(actor, kind, moving.preview(actor, kind, listed.rows), set(places))
    items = [
        ImportedRow(row.line, row.entry, outcome, refusal, _person(row.user))
        for row, outcome, refusal in results
    ]
    counts = Counter(item.outcome for item in items)
    return respond(
        ImportResult(items, counts, _warnings(listed, kind), _skipped(listed)),
        page="transfer/result.html",
        partial="transfer/_result.html",
        context=lambda: {"kind": kind, "results": results, "token": _token(listed, kind)},
    )


def _kind(body: AnyListToPreview, query: KindQuery) -> moving.Kind:
    if kind := body.kind or query.kind:
        return kind
    raise Invalid("kind", "required", _("Say whether to follow, block or mute those on the list."))


def _require_kind(listed: _Previewed, kind: moving.Kind, anyway: bool) -> None:
    if listed.kind is None or listed.kind == kind or anyway:
        return
    if kind == "following" and listed.kind != "followers":
        message = _("This is a list of blocked or muted accounts. Importing it would follow them.")
        is_file = request.mimetype in _RAW or request.files.get("file")
        raise Invalid("file" if is_file else "list", "block-list", message)
    raise Invalid("kind", "other-kind", _(_SAYS[listed.kind]))


def _listed(pasted: str, token: str = "") -> _Previewed:
    if token:
        try:
            return msgspec.convert(_tokens().loads(token), _Previewed)
        except (BadData, UnicodeError):
            message = _("That is not a preview’s token. Preview again.")
            raise Invalid("token", "invalid", message) from None
    upload = _upload(pasted)
    own_site = (urlsplit(request.site_origin).netloc + request.script_root).lower()
    rows = finding.find(upload.rows, own_site, cookies.secret_key())
    return _Previewed(upload.kind, not (upload.has_header or upload.kind), rows, upload.skipped)


def _upload(pasted: str) -> reading.Upload:
    if request.mimetype in _RAW:
        return reading.read(request.get_data(), "file")
    file = request.files.get("file")
    if file and pasted.strip():
        raise Invalid("list", "both", _("Choose a file or paste a list, not both."))
    if file:
        return reading.read(file.read(), "file", file.filename or "")
    if not pasted.strip():
        raise Invalid("list", "required", _("Choose a file, or paste a list of handles."))
    return reading.read(pasted.encode(errors="replace"), "list")


def _tokens() -> URLSafeSerializer:
    """A token is the list itself, compressed, so that nothing is stored between the two steps."""
    return URLSafeSerializer(cookies.secret_key(), "found accounts")


def _token(listed: _Previewed, kind: downloads.List | None) -> str:
    """Once a list has been previewed as one kind, it is of that kind."""
    return _tokens().dumps((kind, listed.is_unlabelled, listed.rows, listed.skipped))


def _person(card: Card | None) -> schemas.Person | None:
    return schemas.person(schemas.Person, card, request.caller.sees_external_ids) if card else None


def _warnings(listed: _Previewed, kind: moving.Kind) -> list[ImportWarning]:
    if listed.kind == "followers":
        return [ImportWarning("followers", _(_SAYS["followers"]))]
    return [ImportWarning("no-header", _(_NO_HEADER[kind]))] if listed.is_unlabelled else []


def _skipped(listed: _Previewed) -> list[SkippedLine]:
    return [SkippedLine(*line) for line in listed.skipped]
