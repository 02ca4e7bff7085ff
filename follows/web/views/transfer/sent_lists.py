"""The list that a request carries: a file, pasted text, or the token of an earlier preview."""

from urllib.parse import urlsplit

import msgspec
from itsdangerous import BadData

from follows.errors import Invalid
from follows.i18n import _
from follows.transfer.personal import finding, reading
from follows.web.auth import cookies
from follows.web.request import request

FILE_TYPES = ("text/csv", "text/plain", "application/octet-stream")
# A token is the list itself, compressed, so that nothing is stored between the two steps.
_TOKENS = "found accounts"


class SentList(msgspec.Struct, array_like=True):
    """Its rows name accounts by id, so that an import takes the very ones that a preview showed."""

    kind: str | None
    is_unlabelled: bool
    rows: list[finding.Found]
    skipped: list[tuple[int, str]]


def read(pasted: str, token: str) -> SentList:
    if token:
        try:
            return msgspec.convert(cookies.signer(_TOKENS).loads(token), SentList)
        except (BadData, UnicodeError):
            message = _("That is not a preview’s token. Preview again.")
            raise Invalid("token", "invalid", message) from None
    upload = _upload(pasted)
    own_site = (urlsplit(request.site_origin).netloc + request.script_root).lower()
    rows = finding.find(upload.rows, own_site, cookies.secret_key())
    return SentList(upload.kind, not (upload.has_header or upload.kind), rows, upload.skipped)


def _upload(pasted: str) -> reading.Upload:
    if request.mimetype in FILE_TYPES:
        return reading.read(request.get_data(), "file")
    file = request.files.get("file")
    if file and pasted.strip():
        raise Invalid("list", "both", _("Choose a file or paste a list, not both."))
    if file:
        return reading.read(file.read(), "file", file.filename or "")
    if not pasted.strip():
        raise Invalid("list", "required", _("Choose a file, or paste a list of handles."))
    return reading.read(pasted.encode(errors="replace"), "list")


def token_for(listed: SentList, kind: str | None) -> str:
    """Once a list has been previewed as one kind, it is of that kind."""
    return cookies.signer(_TOKENS).dumps((kind, listed.is_unlabelled, listed.rows, listed.skipped))
