"""Events as a host gets them, from `GET /events` and from webhooks."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from msgspec import UNSET, Meta, UnsetType, defstruct

from follows.accounts import external_ids
from follows.common.clock import as_datetime
from follows.db import events
from follows.graph import relations
from follows.store import event_log

# A call for some types only looks through this many events.
_MOST_SIFTED = 2000
_ROLES = {"user": ("user",)} | {one.name: one.roles for one in relations.ALL}
TYPES = (
    *get_args(events.Type),
    *(kind for one in relations.UNCOUNTED for kind in (one.created, one.deleted)),
)

# Every event has the fields of a follower and a followee. It has those of other roles as needed.
_OTHER_ROLES = ["user", *(role for one in relations.ONE_SIDED for role in one.roles)]
_FIELDS: list[Any] = [
    ("position", int),
    ("type", Annotated[Literal[TYPES], Meta(examples=["follow.created"])]),
    ("reason", Annotated[events.Reason | None, Meta(examples=["follow"])]),
    ("created_at", datetime),
    ("follower_id", Annotated[int | None, Meta(examples=[1])]),
    ("followee_id", Annotated[int | None, Meta(examples=[2])]),
    (
        "notified_id",
        Annotated[int | None, Meta(description="Whom this gave a notice.", examples=[2])],
    ),
    ("notified_external_id", str | None),
    (
        "notify",
        Annotated[bool, Meta(description="For `follow.updated`: the bell.")] | UnsetType,
        UNSET,
    ),
    *((f"{role}_id", int | UnsetType, UNSET) for role in _OTHER_ROLES),
    *(
        (f"{role}_external_id", str | None | UnsetType, UNSET)
        for role in (*relations.FOLLOW.roles, *_OTHER_ROLES)
    ),
]
_Fields: Any = defstruct("Fields", _FIELDS)


class Event(_Fields):  # type: ignore[misc]
    """Follows and requests name a follower and a followee, blocks and mutes their two ends."""


def after(position: int, limit: int) -> tuple[list[Event], int]:
    """Returns events and the newest position. It raises `Gone` if the log no longer has them."""
    logged, head = event_log.after(position, limit)
    return _with_external_ids(logged), head


def of_types(types: Collection[str], position: int, limit: int) -> tuple[list[Event], int]:
    """Returns events of these types, or of all if none is named, and the position to go on from."""
    # Whoever asks for one event at a time should not pay for a long look each time.
    for most in sorted({min(20 * limit, _MOST_SIFTED), _MOST_SIFTED}) if types else [limit]:
        logged = event_log.after_own(position, most)
        wanted = [event for event in logged if not types or event.type in types][:limit]
        if len(wanted) == limit or len(logged) < most:
            break
    seen = wanted if len(wanted) == limit else logged
    return _with_external_ids(wanted), seen[-1].position if seen else position


def _with_external_ids(logged: list[events.Logged]) -> list[Event]:
    named = {i for event in logged for i in (event.user_id, event.other_id) if i is not None}
    external = external_ids.InEvents(list(named))
    return [_shaped(event, external) for event in logged]


def _shaped(event: events.Logged, external: external_ids.InEvents) -> Event:
    subject = event.type.partition(".")[0]
    roles = _ROLES.get(subject, relations.FOLLOW.roles)
    fields: dict[str, Any] = {"follower_id": None, "followee_id": None}
    if event.type == "follow.updated":
        fields["notify"] = event.reason == "bell-on"
    named = zip(roles, (event.user_id, event.other_id), strict=False)
    for role, user_id in (*named, ("notified", event.notified_id)):
        fields[f"{role}_id"] = user_id
        fields[f"{role}_external_id"] = None if user_id is None else external.of(user_id, event.id)
    return Event(event.position, event.type, event.reason, as_datetime(event.created_at), **fields)
