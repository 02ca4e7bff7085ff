"""The narrowed id lists that a host builds feeds and sends alerts from."""

from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, null, select

from follows.accounts import callers
from follows.accounts.callers import Caller
from follows.db import planner
from follows.db.connection import snapshot
from follows.db.models import Bell, User
from follows.db.parameters import number
from follows.db.records import PERSON, Side, Window
from follows.errors import Invalid
from follows.graph import counting, feeds, narrowing, readers, visibility
from follows.graph.relations import MUTE
from follows.store import list_queries, reads
from follows.store.list_queries import IdPage, Query


class Audience(NamedTuple):
    """How a list of ids is narrowed."""

    # Keeps the followers whose bell is on, and who do not mute the list's owner.
    notify: bool = False
    # Keeps the followees of this kind.
    kind: str | None = None
    # False leaves out those whom the owner mutes.
    muted: bool = True


EVERYONE = Audience()


def ids(viewer: Caller, user_id: int, side: Side, window: Window, only: Audience) -> IdPage:
    if not only.muted:
        callers.acting_as(viewer, user_id)
    owner = reads.active_profile(user_id)
    if only.notify:
        callers.require_service(viewer)
    visibility.require_lists(viewer, owner)
    if side != "followers" and only.notify:
        raise Invalid("notify", "invalid", "Only followers can be narrowed by notify.")
    external = viewer.sees_external_ids
    if side == "following" and not only.muted:
        rows, length = feeds.page_of_followed(owner, only.kind, window)
    elif only.notify and only.kind in (None, PERSON):
        page, count = _ringers(only.muted, window.oldest_first, external)
        with snapshot() as reader:
            rows = reader.rows(page, owner=owner.id, **list_queries.bounds(window))
            length = counting.length(reader, count, rows, window, owner=owner.id)
    else:
        columns = list_queries.ids_query(side, external)
        wanted = narrowing.Filter(kind=only.kind, muted=only.muted)
        rows, length = narrowing.read(columns, owner, side, window, wanted)
    return list_queries.as_id_page(rows, length, window, external)


@cache
def _ringers(with_muted: bool, oldest_first: bool, external: bool) -> tuple[Query, Executable]:
    """It reads the bells, as there may be a thousand of them among a million followers."""
    owner, ringer = number("owner"), Bell.follower_id
    # A bell outlasts a suspension, so the ringer's status decides, however far its job has got.
    conditions = [~readers.with_id(ringer).gone, planner.missing(MUTE.row(ringer, owner))]
    if not with_muted:
        conditions.append(planner.missing(MUTE.row(owner, ringer)))
    external_id = select(User.external_id).where(User.id == ringer).scalar_subquery()
    listed = select(Bell.id, ringer, external_id if external else null()).where(*conditions)
    listed = list_queries.in_order(listed, Bell.followee_id, oldest_first)
    return list_queries.windowed(listed, Bell.id, oldest_first), counting.query_for(listed)
