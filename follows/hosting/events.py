"""The functions that a host gives `on_event`, and the events that they get."""

import contextvars
import inspect
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, get_args

from follows.hosting.ids import HostIds, Id

if TYPE_CHECKING:
    from follows.graph import event_feed
    from follows.webhooks.handlers import Handler

LONGEST_NAME = 200

# These repeat `event_feed.TYPES` for a host's type checker, and a test keeps the two the same.
EventType = Literal[
    "follow.created", "follow.updated", "follow.deleted", "archived_follow.deleted",
    "request.created", "request.deleted", "block.created", "block.deleted",
    "mute.created", "mute.deleted",
    "user.created", "user.updated", "user.suspended", "user.restored", "user.deleted",
    "reset",
]  # fmt: skip


@dataclass(frozen=True)
class Event(Generic[Id]):
    """An id is None if this type of event has no such role, or that user is not the host's."""

    position: int
    type: EventType
    reason: str | None
    created_at: datetime
    # For `follow.updated`: whether the bell is now on.
    notify: bool | None = None
    follower_id: Id | None = None
    # A thing's id is text, here and as `muted_id` and `user_id`.
    followee_id: Id | str | None = None
    # The person to whom this gave a notice. Send mail by this one.
    notified_id: Id | None = None
    blocker_id: Id | None = None
    blocked_id: Id | None = None
    muter_id: Id | None = None
    muted_id: Id | str | None = None
    user_id: Id | str | None = None


_ROLES = [field.name.removesuffix("_id") for field in fields(Event) if field.name.endswith("_id")]


@dataclass(frozen=True)
class Subscription:
    name: str
    types: frozenset[str]
    function: Callable[[Event[Any]], object]
    ids: HostIds[Any]

    def as_handler(self, hosts_context: Callable[[], AbstractContextManager[object]]) -> "Handler":
        from follows.webhooks.handlers import Handler

        def call(event: Event[Any]) -> None:
            with hosts_context():
                self.function(event)

        # An empty context hides the site's own Flask app from the host's function.
        return Handler(
            self.name,
            self.types,
            lambda logged: contextvars.Context().run(call, _in_host_ids(logged, self.ids)),
        )


def checked_types(types: Collection[object]) -> frozenset[str]:
    for given in types:
        if given not in get_args(EventType):
            raise ValueError(
                f'Name types of event, as in @social.on_event("follow.created"). {given!r:.60} '
                f"is none of {', '.join(get_args(EventType))}."
            )
    return frozenset(map(str, types))


def subscribe(
    known: dict[str, Subscription],
    function: Callable[..., object],
    types: frozenset[str],
    name: str | None,
    ids: HostIds[Any],
) -> Subscription:
    """Adds it to `known`. Every process, and the next deploy, finds its position by the name."""
    if inspect.iscoroutinefunction(function):
        raise TypeError("A handler cannot be async, since it runs in a thread with no event loop.")
    name = _qualified_name(function) if name is None else name
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise ValueError(f"Give this handler a name= of 1 to {LONGEST_NAME} printable characters.")
    earlier = known.get(name)
    if earlier and earlier.function == function:
        # The decorator stands twice over one function. No types means all of them.
        types = earlier.types and types and earlier.types | types
    elif earlier and (earlier.types, _code(earlier.function)) != (types, _code(function)):
        # The same code may come again, from an app factory that is called twice.
        raise ValueError(f"Another handler is called {name}. Give one of them a name=.")
    known[name] = Subscription(name, types, function, ids)
    return known[name]


def _code(function: Callable[..., object]) -> object:
    return getattr(inspect.unwrap(function), "__code__", function)


def _qualified_name(function: Callable[..., object]) -> str:
    """It is empty for what has no name, such as a `functools.partial`."""
    if not hasattr(function, "__qualname__"):
        return ""
    module = function.__module__
    if module == "__main__":
        # Otherwise `python app.py` and `flask run` would each be given every event.
        module = Path(inspect.getfile(inspect.unwrap(function))).stem
    return f"{module}.{function.__qualname__}"


def _in_host_ids(logged: "event_feed.Event", ids: HostIds[Id]) -> Event[Id]:
    from follows.store import reads

    named = {role: getattr(logged, f"{role}_id") for role in _ROLES}
    ours = {role: user_id for role, user_id in named.items() if isinstance(user_id, int)}
    users = reads.profiles(ours.values())
    theirs: dict[str, Any] = {
        f"{role}_id": ids.of(getattr(logged, f"{role}_external_id"), users[user_id].is_person)
        for role, user_id in ours.items()
        if user_id in users
    }
    notify = logged.notify if logged.type == "follow.updated" else None
    return Event(logged.position, logged.type, logged.reason, logged.created_at, notify, **theirs)
