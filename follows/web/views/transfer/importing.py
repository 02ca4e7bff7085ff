"""Previewing a user's list of accounts, and then following, blocking or muting them."""

from collections import Counter

from flask import Response

from follows.accounts.callers import Actor
from follows.db.records import Card
from follows.errors import Invalid
from follows.graph import batches
from follows.i18n import _, translatable
from follows.store.heavy import HeavyWork
from follows.transfer.personal import moving
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.pages import relation_words
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.transfer import sent_lists
from follows.web.views.transfer.blueprint import bp
from follows.web.views.transfer.sent_lists import FILE_TYPES, SentList, token_for
from follows.web.views.transfer.shapes import (
    AnyListToImport,
    AnyListToPreview,
    ImportedRow,
    ImportPreview,
    ImportResult,
    ImportWarning,
    KindQuery,
    PreviewRow,
    SkippedLine,
)

# A long list takes tens of megabytes until its reply is made. Imports have turns of their own,
# because they also wait for the database, and previews should not wait with them.
PREVIEWS = HeavyWork(at_once=1, in_line=7)
IMPORTS = HeavyWork(at_once=2, in_line=6)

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
_SAYS = {
    "following": translatable("This is a list of accounts that were followed."),
    "followers": translatable("This is a list of followers, not of people you followed."),
} | {words.relation.plural: words.is_its_list for words in relation_words.BY_NAME.values()}


@bp.post("/users/<user:user_id>/import/preview")
@api("user", replies={200: ImportPreview}, uploads=FILE_TYPES, form="transfer.settings")
def preview_list(actor: Actor, body: AnyListToPreview, query: KindQuery) -> Response:
    """See who is on a list of follows, blocks or mutes, and change nothing yet.

    It takes handles, a download or a Mastodon export, of up to 10,000 rows: as `list`, as a
    `text/csv` body, or in a form's field `file`. `kind` is required. A list that says it is of
    another kind is refused, unless `anyway` is true.
    """
    with PREVIEWS.turn():
        kind, listed = _kind(body, query), sent_lists.read(body.list, body.token)
        return _preview(actor, kind, listed, body.anyway or query.anyway)


@bp.post("/users/<user:user_id>/import")
@api("user", replies={200: ImportResult}, uploads=FILE_TYPES, form="transfer.settings")
def import_list(actor: Actor, body: AnyListToImport, query: KindQuery) -> Response:
    """Follow, block or mute the accounts on a list.

    It takes the list as the preview does, or the preview's `token`. Blocks, privacy and the
    follow limits apply. Rows past the first 1,000 changes are `postponed`: send it again.
    """
    with IMPORTS.turn():
        kind, listed = _kind(body, query), sent_lists.read(body.list, body.token)
        return _import(actor, kind, listed, body.anyway or query.anyway, body.rows)


def _preview(actor: Actor, kind: moving.Kind, listed: SentList, anyway: bool) -> Response:
    if request.answer != "json" and not (anyway or listed.kind in (None, kind)):
        return respond(
            None,
            page="transfer/question.html",
            partial="transfer/_question.html",
            message=_(_SAYS[listed.kind or kind]),
            context={"kind": kind, "said": listed.kind, "token": token_for(listed, listed.kind)},
        )
    _require_kind(listed, kind, anyway)
    rows = moving.preview(actor, kind, listed.rows)
    items = [PreviewRow(row.line, row.entry, row.finding, _person(row.user)) for row in rows]
    return respond(
        ImportPreview(items, _warnings(listed, kind), token_for(listed, kind), _skipped(listed)),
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
    actor: Actor, kind: moving.Kind, listed: SentList, anyway: bool, places: list[int] | None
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
        context=lambda: {"kind": kind, "results": results, "token": token_for(listed, kind)},
    )


def _kind(body: AnyListToPreview, query: KindQuery) -> moving.Kind:
    if kind := body.kind or query.kind:
        return kind
    raise Invalid("kind", "required", _("Say whether to follow, block or mute those on the list."))


def _require_kind(listed: SentList, kind: moving.Kind, anyway: bool) -> None:
    if listed.kind is None or listed.kind == kind or anyway:
        return
    if kind == "following" and listed.kind != "followers":
        message = _("This is a list of blocked or muted accounts. Importing it would follow them.")
        is_file = request.mimetype in FILE_TYPES or request.files.get("file")
        raise Invalid("file" if is_file else "list", "block-list", message)
    raise Invalid("kind", "other-kind", _(_SAYS[listed.kind]))


def _person(card: Card | None) -> schemas.Person | None:
    return schemas.person(schemas.Person, card, request.caller.sees_external_ids) if card else None


def _warnings(listed: SentList, kind: moving.Kind) -> list[ImportWarning]:
    if listed.kind == "followers":
        return [ImportWarning("followers", _(_SAYS["followers"]))]
    return [ImportWarning("no-header", _(_NO_HEADER[kind]))] if listed.is_unlabelled else []


def _skipped(listed: SentList) -> list[SkippedLine]:
    return [SkippedLine(*line) for line in listed.skipped]
