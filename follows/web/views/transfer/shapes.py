"""What the personal import takes and gives, as JSON."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from follows.transfer.personal import moving
from follows.web.api import schemas

Doubt = Literal["no-header", "followers"]
Text = Annotated[
    str,
    Meta(description="A handle on each line, or the text of a CSV file.", examples=["alice\nbob"]),
]
Token = Annotated[str, Meta(description="Stands for a previewed list.", examples=[""])]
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


class KindQuery(Struct):
    kind: Annotated[moving.Kind | None, Meta(description="For a `text/csv` body.")] = None
    anyway: Anyway = False


class AnyListToPreview(Struct):
    list: Text = ""
    kind: Kind = None
    anyway: Anyway = False
    token: Token = ""


class AnyListToImport(AnyListToPreview):
    rows: Places = None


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
