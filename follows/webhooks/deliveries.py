"""What a webhook is sent next, and what came of it.

Each write names the state that it saw, so it does nothing if the webhook has meanwhile been
removed, restored from a backup, or moved on by another process.
"""

import secrets
import time
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Update, bindparam, select, update

from follows.common import clock
from follows.db.connection import sql, write
from follows.db.models import LogState, Webhook
from follows.db.parameters import number
from follows.errors import Gone
from follows.graph import event_feed

MOST_EVENTS = 100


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


class Place(NamedTuple):
    webhook_id: int
    url: str
    secret: str
    types: str
    position: int
    failures: int
    delivery: Delivery


_BEHIND = (
    select(Webhook.id, Webhook.failures, Webhook.retry_at_ms)
    .where(Webhook.position != select(LogState.head).scalar_subquery())
    .order_by(Webhook.id)
)
_PLACE = select(
    *(Webhook.id, Webhook.url, Webhook.secret, Webhook.types, Webhook.position, Webhook.failures),
    *(Webhook.delivery_id, Webhook.delivery_body, Webhook.delivery_end),
).where(Webhook.id == number("webhook"))
_IF_UNCHANGED = update(Webhook).where(
    Webhook.id == number("webhook"),
    Webhook.position == number("seen_position"),
    Webhook.delivery_id == bindparam("seen_delivery"),
)
_MOVE = _IF_UNCHANGED.values(
    position=number("new_position"),
    delivery_id=bindparam("new_id"),
    delivery_body=bindparam("body"),
    delivery_end=number("end"),
)
_MOVE_AFTER_SUCCESS = _MOVE.values(failures=0, retry_at_ms=0, last_delivered_at=number("now"))
_FAIL = _IF_UNCHANGED.values(
    failures=number("count"),
    retry_at_ms=number("retry_at"),
    last_error=bindparam("error"),
    last_error_at=number("now"),
)


def pause_after(failures: int) -> int:
    """In seconds."""
    return min(1 << (failures - 1), clock.HOUR) if failures else 0


def due() -> list[int]:
    """The webhooks that are behind, and are not waiting for a retry."""
    now = _now_ms()
    # A wait longer than any that is given was set before the clock was put back.
    return [
        webhook_id
        for webhook_id, failures, retry_at in sql.rows(_BEHIND)
        if not 0 < retry_at - now <= pause_after(failures) * 1000
    ]


def resume(webhook_id: int) -> Place | None:
    """With the delivery that is to be sent now. None if there is nothing to send."""
    row = sql.first(_PLACE, webhook=webhook_id)
    if row is None:
        return None
    place = Place._make((*row[:6], Delivery(*row[6:])))
    if place.delivery.id:
        return place
    return _move(place, _MOVE, *_following(place, place.position, fewest=1))


def accepted(place: Place) -> Place | None:
    """The same write stores the next delivery, if it is full.

    One that is not waits for `resume`, so a busy site is not slowed by a write for each event.
    """
    assert place.delivery.end is not None
    following = _following(place, place.delivery.end, fewest=MOST_EVENTS)
    return _move(place._replace(failures=0), _MOVE_AFTER_SUCCESS, *following, now=clock.now())


def failed(place: Place, error: str) -> None:
    count = place.failures + 1
    retry_at = _now_ms() + pause_after(count) * 1000
    _change(place, _FAIL, count=count, retry_at=retry_at, error=error, now=clock.now())


def _following(place: Place, position: int, fewest: int) -> tuple[int, Delivery]:
    """The position, moved past events of unwanted types, and the delivery that starts there."""
    types = place.types.split(",") if place.types else ()
    now = clock.as_datetime(clock.now())
    try:
        items, end = event_feed.of_types(types, position, MOST_EVENTS)
    except Gone as gone:
        end = gone.details["position"]
        return position, _delivery(ResetDelivery(now, NewStart(end)), end)
    start = items[0].position - 1 if items else end
    if len(items) < fewest:
        return start, Delivery()
    return start, _delivery(EventsDelivery(now, DeliveredEvents(items)), end)


def _delivery(body: EventsDelivery | ResetDelivery, end: int) -> Delivery:
    return Delivery(f"msg_{secrets.token_hex(16)}", msgspec.json.encode(body), end)


def _move(
    place: Place, statement: Update, position: int, delivery: Delivery, **more: int
) -> Place | None:
    values = {"new_id": delivery.id, "body": delivery.body, "end": delivery.end, **more}
    moved = _change(place, statement, new_position=position, **values)
    return place._replace(position=position, delivery=delivery) if moved and delivery.id else None


def _change(place: Place, statement: Update, **values: Any) -> bool:
    seen = {"seen_position": place.position, "seen_delivery": place.delivery.id}
    return bool(write(lambda db: db.run(statement, webhook=place.webhook_id, **seen, **values)))


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
