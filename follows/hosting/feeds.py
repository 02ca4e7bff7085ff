"""Feeds, sifting and alerts in the host's own ids. The rule is in `graph/readers.py`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement

from follows.db.records import PERSON, Window
from follows.graph import alerts, feeds
from follows.graph.readers import STRANGER
from follows.hosting import author_columns
from follows.hosting.front import Call, Front
from follows.hosting.ids import Id, text_of
from follows.hosting.records import Person, Thing, Who

Item = TypeVar("Item")

# The first batch is small, since a host often takes only one page from what is sifted.
FIRST_BATCH = 100
ALERTS_AT_ONCE = 1000


def condition(front: Front[Any], reader: Who | None, column: Any, own: bool) -> ColumnElement[bool]:
    ids = []
    if reader is not None:
        with front.call() as call:
            (name,) = _names(call, [reader])
            ids = feeds.followed_external_ids(name, PERSON) + [name] * own
    return author_columns.holds_one_of(column, ids, front.ids)


def following(front: Front[Id], reader: Who, kind: str | None) -> list[Id | str]:
    with front.call() as call:
        rows = feeds.followed(_names(call, [reader])[0], kind)
    found = (front.ids.of(text, its_kind == PERSON) for _, _, text, its_kind in rows)
    return [one for one in found if one is not None]


def judge(front: Front[Any], reader: Who | None, authors: Sequence[Who]) -> list[feeds.Verdict]:
    with front.call() as call:
        names = _names(call, [front.ids.as_meant(author) for author in authors])
        asker = None if reader is None else _names(call, [front.ids.as_meant(reader)])[0]
        verdicts = feeds.judge(asker, names)
    return [verdicts[name] for name in names]


def sift(
    front: Front[Any], reader: Who | None, items: Iterable[Item], author: Callable[[Item], Who]
) -> Iterator[Item]:
    rest, size = iter(items), FIRST_BATCH
    while batch := list(islice(rest, size)):
        verdicts = judge(front, reader, [author(item) for item in batch])
        yield from (item for item, verdict in zip(batch, verdicts, strict=True) if verdict.wanted)
        size = feeds.MOST_AT_ONCE


def whom_to_tell(front: Front[Id], author: Who, topics: Sequence[Who]) -> Iterator[Id]:
    cursor = None
    while True:
        with front.call() as call:
            name, *topic_names = _names(call, [author, *topics])
            ids = feeds.user_ids([name, *topic_names])
            # Someone who was deleted has no id either, and must not pass for a newcomer.
            if name not in ids and not feeds.judge(None, [name])[name].visible:
                return
            window = Window(ALERTS_AT_ONCE, cursor)
            page = alerts.page(ids.get(name, STRANGER), list(ids.values()), window)
        found = map(front.ids.of_person, page.external_ids or ())
        yield from (one for one in found if one is not None)
        if (cursor := page.next_cursor) is None:
            return


def _names(call: Call[Any], whos: Sequence[Who]) -> list[str]:
    """Their ids as text. A `Person` or a `Thing` is put first, as in every other call."""
    call.find([who for who in whos if isinstance(who, Person | Thing)])
    return [text_of(who) for who in whos]
