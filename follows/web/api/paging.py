"""The parameters that every list takes, and the way to its next page."""

from functools import lru_cache
from typing import Annotated, Literal
from urllib.parse import quote_plus, urlencode

from msgspec import Meta, Struct

from follows.db.records import LARGEST_ID, Window
from follows.errors import Invalid
from follows.i18n import _
from follows.web import urls
from follows.web.request import request

ROWS_ON_A_PAGE = 20
NUMBERED_WITHIN = 10_000

Cursor = Annotated[
    str,
    Meta(
        pattern="^[0-9]{1,19}$",
        description="The `next_cursor` of the page before.",
        extra={"expected": "the next_cursor of an earlier reply"},
    ),
]
Limit = Annotated[int, Meta(ge=1, le=1000, description="50 unless given.")]
PageNumber = Annotated[
    int, Meta(ge=1, le=NUMBERED_WITHIN, description="From 1, within the first 10,000 entries.")
]


class Paged:
    """For a query that has these two fields."""

    __slots__ = ()
    limit: int | None
    cursor: str | None

    @property
    def size(self) -> int:
        return self.limit or (50 if request.answer == "json" else ROWS_ON_A_PAGE)

    @property
    def positions(self) -> list[int]:
        """The numbers that the cursor is made of."""
        return (
            [min(int(part), LARGEST_ID) for part in self.cursor.split("-")] if self.cursor else []
        )

    @property
    def position(self) -> int | None:
        return self.positions[0] if self.cursor else None


class PageQuery(Struct, Paged, kw_only=True):
    limit: Limit | None = None
    cursor: Cursor | None = None


class ListQuery(PageQuery, kw_only=True):
    page: PageNumber | None = None
    order: Literal["newest", "oldest"] = "newest"

    def window(self) -> Window:
        size = self.size
        offset = _offset_of(self.page, size, self.cursor)
        return Window(size, self.position, offset, self.order == "oldest")


def _offset_of(page: int | None, limit: int, cursor: str | None) -> int:
    if page is None:
        return 0
    if cursor is not None:
        raise Invalid("page", "invalid", _("Give either page or cursor, not both."))
    if (page - 1) * limit >= NUMBERED_WITHIN:
        message = _(
            "Numbered pages reach the first {most} entries. Use cursor to go on.",
            most=NUMBERED_WITHIN,
        )
        raise Invalid("page", "too-deep", message)
    return (page - 1) * limit


def next_url(cursor: int | str | None, path: str = "") -> str:
    """Empty at the end of the list. `path` is for a list that is shown away from its own URL."""
    if cursor is None:
        return ""
    kept = "" if path else _without_a_place(request.query_string)
    return f"{path or urls.here()}?{kept}cursor={quote_plus(str(cursor))}"


@lru_cache(64)
def _without_a_place(_query: bytes) -> str:
    pairs = [pair for pair in request.args.items(multi=True) if pair[0] not in ("cursor", "page")]
    return f"{urlencode(pairs)}&" if pairs else ""


def as_cursor(key: int | None) -> str | None:
    return None if key is None else str(key)
