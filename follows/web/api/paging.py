"""The parameters that every list takes, and the way to its next page."""

from collections.abc import Collection
from typing import Annotated, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec import Meta, Struct

from follows.db.records import LARGEST_ID, Window
from follows.errors import Invalid
from follows.graph import windows
from follows.graph.windows import NUMBERED_WITHIN
from follows.i18n import _
from follows.web import urls
from follows.web.request import request

ROWS_ON_A_PAGE = 20
# The ways to say where in a list to begin, each with the value that means its start.
PLACES = {"cursor": "", "page": "1", "offset": "0"}


def _cursor_like(pattern: str) -> Meta:
    return Meta(
        pattern=pattern,
        description="The `next_cursor` of the page before.",
        extra={"expected": "the next_cursor of an earlier reply"},
    )


Cursor = Annotated[str, _cursor_like("^[0-9]{1,19}$")]
# Up to three numbers, for a list whose order takes more than one.
CompoundCursor = Annotated[str, _cursor_like("^[0-9]{1,19}(-[0-9]{1,19}){0,2}$")]
Limit = Annotated[int, Meta(ge=1, le=1000, description="50 unless given.")]
PageNumber = Annotated[
    int, Meta(ge=1, le=NUMBERED_WITHIN, description="From 1, within the first 10,000 entries.")
]
Offset = Annotated[int, Meta(ge=0, description="How many entries to skip, fewer than 10,000.")]


class Paged:
    """A mixin for a query that has the fields `limit` and `cursor`."""

    __slots__ = ()
    limit: int | None
    cursor: str | None

    @property
    def size(self) -> int:
        return self.limit or (50 if request.answer == "json" else ROWS_ON_A_PAGE)

    @property
    def positions(self) -> list[int]:
        """The numbers that the cursor is made of."""
        numbers = [int(part) for part in self.cursor.split("-")] if self.cursor else []
        if any(number > LARGEST_ID for number in numbers):
            raise wrong_cursor()
        return numbers

    @property
    def position(self) -> int | None:
        return self.positions[0] if self.cursor else None


class PageQuery(Struct, Paged, kw_only=True):
    limit: Limit | None = None
    cursor: Cursor | None = None


class ListQuery(PageQuery, kw_only=True):
    page: PageNumber | None = None
    offset: Offset | None = None
    order: Literal["newest", "oldest"] = "newest"

    def window(self) -> Window:
        offset = self.offset if self.page is None else self._offset_of(self.page)
        return windows.checked(self.size, self.position, offset, self.order == "oldest")

    def window_counted_for_json(self) -> Window:
        """For a list whose page does not show its length."""
        return self.window() if request.answer == "json" else self.window().uncounted()

    def _offset_of(self, page: int) -> int:
        if self.cursor is not None:
            raise Invalid("page", "invalid", _("Give either page or cursor, not both."))
        if self.offset is not None:
            raise Invalid("page", "invalid", "Give either page or offset, not both.")
        if (page - 1) * self.size >= NUMBERED_WITHIN:
            message = _(
                "Numbered pages reach the first {most} entries. Use cursor to go on.",
                most=NUMBERED_WITHIN,
            )
            raise Invalid("page", "too-deep", message)
        return (page - 1) * self.size


def refuse_other_paging(fields: Collection[str]) -> None:
    """A list that ignored these would give the wrong entries, and pass them for the right ones."""
    for name in ("page_size", "per_page"):
        if name in request.args:
            raise Invalid(name, "invalid", f"There is no {name}. Use limit.")
    for name in ("page", "offset"):
        if name not in fields and is_past_the_start(name):
            instead = "cursor" if "cursor" in fields else "after"
            raise Invalid(name, "invalid", f"This list takes no {name}. Use {instead}.")


def is_past_the_start(place: str) -> bool:
    return request.args.get(place, "") not in ("", PLACES[place])


def wrong_cursor() -> Invalid:
    message = _("The field cursor must be the next_cursor of an earlier reply.")
    return Invalid("cursor", "invalid", message)


def next_url(cursor: int | str | None, path: str = "") -> str:
    """Returns the next page's address, or nothing at the end of the list.

    `path` is for a list that is shown away from its own address.
    """
    if cursor is None:
        return ""
    path, query = urlsplit(path).path, urlsplit(path).query
    given = parse_qsl(query) if path else request.args.items(multi=True)
    kept = [(name, value) for name, value in given if name not in PLACES]
    return f"{path or urls.here()}?{urlencode([*kept, ('cursor', cursor)])}"


def as_cursor(key: int | None) -> str | None:
    return None if key is None else str(key)
