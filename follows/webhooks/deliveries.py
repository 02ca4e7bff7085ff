"""What a webhook is sent next, and what came of it.

Each write names the state that it saw, so it does nothing if the webhook has meanwhile been
removed, restored from a backup, or moved on by another process.
"""

import random
import secrets
import time
from collections.abc import Container
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, select, update

from follows.common import clock
from follows.common.logs import log
from follows.db import events
from follows.db.connection import sql, write_one
from follows.db.models import LogState, Webhook
from follows.db.parameters import number
from follows.errors import Gone
from follows.graph import event_feed
from follows.store import event_log
from follows.webhooks import endpoints

MOST_EVENTS = 100
# Each wait is longer by up to this share, so that retries do not all arrive together.
JITTER = 0.2
LONGEST_WAIT_SECONDS = clock.DAY


class DeliveredEvents(Struct):
    items: list[event_feed.Event]


class EventsDelivery(Struct, tag="events"):
    """Up to 100 events, as `GET /events` gives them."""

    timestamp: datetime
    data: DeliveredEvents


class NewStart(Struct):
    position: int


class ResetDelivery(Struct, tag="reset"):
    """Events were lost. Take a fresh snapshot: deliveries go on after this position."""

    timestamp: datetime
    data: NewStart


class Delivery(NamedTuple):
    id: str = ""
    body: bytes | None = None
    # The webhook's position once it has accepted this.
    end: int | None = None


class Failure(NamedTuple):
    """Why a delivery was not accepted, and what the receiver asked for."""

    error: str
    wait_seconds: float = 0
    gone: bool = False


class Pending(NamedTuple):
    """A webhook as it was last read, with the delivery that it is to be sent next."""

    webhook_id: int
    url: str
    secret: str
    types: str
    position: int
    failures: int
    handler: str | None
    delivery: Delivery

    @property
    def most_events(self) -> int:
        """A handler takes one at a time, so that a failure or a skip concerns no other."""
        return 1 if self.handler else MOST_EVENTS


_IS_BEHIND = Webhook.position != select(LogState.head).scalar_subquery()
_NOT_PAUSED = select(
    Webhook.id,
    Webhook.handler,
    Webhook.sent_from,
    _IS_BEHIND,
    Webhook.retry_at_ms,
    Webhook.last_error_at,
).where(Webhook.paused_because.is_(None))
_PENDING = select(
    *(Webhook.id, Webhook.url, Webhook.secret, Webhook.types, Webhook.position, Webhook.failures),
    *(Webhook.handler, Webhook.delivery_id, Webhook.delivery_body, Webhook.delivery_end),
).where(
    Webhook.id == number("webhook"),
    Webhook.paused_because.is_(None),
    Webhook.handler.is_not(None)
    | Webhook.sent_from.is_(None)
    | (Webhook.sent_from == bindparam("address")),
)


def due(names: Container[str | None] = (None,)) -> dict[int, str | None]:
    """Returns the webhooks that are behind, and are neither paused nor waiting for a retry.

    It looks only at the handlers with these names, among which None stands for every URL.
    It pauses those that were sent from another address, as this site may be a copy.
    """
    now, here, found = _now_ms(), endpoints.sender(), {}
    for webhook_id, handler, sent_from, behind, retry_at, failed_at in sql.rows(_NOT_PAUSED):
        if handler not in names:
            continue
        if handler is None and sent_from is None:
            endpoints.adopt(webhook_id)
        elif handler is None and sent_from != here:
            endpoints.pause(endpoints.THE_SITE, webhook_id, "copy")
            continue
        # A failure that lies in the future shows that the clock has been put back.
        if behind and not (failed_at or 0) * 1000 <= now < retry_at:
            found[webhook_id] = handler
    return found


def pending(webhook_id: int) -> Pending | None:
    """Stores the next delivery, unless there is one. Returns None if there is nothing to send."""
    hook = _read(webhook_id)
    if hook is None or hook.delivery.id:
        return hook
    return _move(hook, *_following(hook, hook.position, fewest=1))


def is_behind(webhook_id: int) -> bool:
    """Whether it is running and has events to look at, whenever its next try may be."""
    event_log.head()
    row = sql.first(_NOT_PAUSED.where(Webhook.id == webhook_id, _IS_BEHIND))
    return row is not None


def accepted(hook: Pending) -> Pending | None:
    """Moves the webhook on. The same write stores the next delivery, if that is full.

    One that is not waits for `pending`, so a busy site is not slowed by a write for each event.
    """
    assert hook.delivery.end is not None
    if hook.failures:
        log.info("Webhook %d is back", hook.webhook_id)
    following = _following(hook, hook.delivery.end, fewest=hook.most_events)
    return _move(hook, *following, failures=0, retry_at_ms=0, last_delivered_at=clock.now())


def failed(hook: Pending, failure: Failure) -> None:
    """Sets the time of the next try, or pauses a webhook whose receiver says that it is gone."""
    if not hook.failures:
        log.warning("Webhook %d is failing: %s", hook.webhook_id, failure.error)
    backoff = min(1 << hook.failures, clock.HOUR) * random.uniform(1, 1 + JITTER)
    wait = max(backoff, min(failure.wait_seconds, LONGEST_WAIT_SECONDS))
    now = _now_ms()
    stored = _change(
        hook,
        failures=hook.failures + 1,
        retry_at_ms=now + int(wait * 1000),
        last_error=failure.error,
        last_error_at=now // 1000,
    )
    if stored and failure.gone:
        endpoints.pause(endpoints.THE_SITE, hook.webhook_id, "gone")


def _read(webhook_id: int) -> Pending | None:
    row = sql.first(_PENDING, webhook=webhook_id, address=endpoints.sender())
    return Pending._make((*row[:7], Delivery(*row[7:]))) if row else None


def _following(hook: Pending, position: int, fewest: int) -> tuple[int, Delivery]:
    """Returns the position, moved past events of unwanted types, and the next delivery."""
    types = hook.types.split(",") if hook.types else ()
    now = clock.as_datetime(clock.now())
    try:
        items, end = event_feed.of_types(types, position, hook.most_events)
    except Gone as gone:
        end = gone.details["position"]
        if hook.handler:
            # After pruning, a mirror takes a snapshot, but a handler needs what the log still has.
            end = min(end, events.bounds().oldest)
        return position, _delivery(ResetDelivery(now, NewStart(end)), end)
    start = items[0].position - 1 if items else end
    if len(items) < fewest:
        return start, Delivery()
    return start, _delivery(EventsDelivery(now, DeliveredEvents(items)), end)


def _delivery(body: EventsDelivery | ResetDelivery, end: int) -> Delivery:
    return Delivery(f"msg_{secrets.token_hex(16)}", msgspec.json.encode(body), end)


def _move(hook: Pending, position: int, delivery: Delivery, **more: int) -> Pending | None:
    moved = _change(
        hook,
        position=position,
        delivery_id=delivery.id,
        delivery_body=delivery.body,
        delivery_end=delivery.end,
        **more,
    )
    # It is read again, as it may have been paused meanwhile.
    after = _read(hook.webhook_id) if moved and delivery.id else None
    return after if after and after.delivery.id else None


def _change(hook: Pending, **columns: Any) -> bool:
    unchanged = update(Webhook).filter_by(
        id=hook.webhook_id, position=hook.position, delivery_id=hook.delivery.id
    )
    return bool(write_one(unchanged.values(columns)))


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
