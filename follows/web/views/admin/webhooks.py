from datetime import datetime
from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import Meta, Struct

from follows.accounts.callers import Caller
from follows.common.clock import as_datetime, now
from follows.db.records import LARGEST_ID
from follows.web.api.decorator import api
from follows.web.responses import respond
from follows.webhooks import endpoints, standing

bp = Blueprint("webhooks", __name__, url_prefix="/webhooks")


class Webhook(Struct):
    """`url` lacks its credentials and query. No `types` means all. `failures` are in a row.

    A function of the host's has a `handler` and an empty `url`. It is `unattended` if events have
    waited a minute and no process has run it. `failing_on` is the position of the event to skip.
    """

    id: int
    url: str
    types: list[str]
    lag_seconds: int
    failures: int
    last_error: str | None
    created_at: datetime
    last_delivered_at: datetime | None
    last_error_at: datetime | None
    retry_at: datetime | None
    paused_because: endpoints.PauseCause | None
    handler: str | None
    unattended: bool
    failing_on: int | None


class Webhooks(Struct):
    items: list[Webhook]


class Retry(Struct):
    """`retrying` is false if nothing had failed."""

    retrying: bool


class WebhookPause(Struct):
    """`changed` is false if it was so already."""

    paused: bool
    changed: bool


class EventToSkip(Struct):
    position: Annotated[
        int, Meta(ge=0, le=LARGEST_ID, description="Its `failing_on`.", examples=[5])
    ]


class SkippedEvent(Struct):
    """`skipped` is false unless the handler was failing on that event."""

    skipped: bool


@bp.get("")
@api("admin", replies={200: Webhooks})
def index() -> Response:
    """Each webhook's lag and last error. Only the command line adds and removes them."""
    found = standing.of_all()
    return respond(
        Webhooks([_shaped(one) for one in found]),
        page="admin/webhooks.html",
        context={"webhooks": found, "now": now()},
    )


@bp.post("/<id:webhook_id>/retry")
@api("admin", replies={200: Retry})
def retry(webhook_id: int) -> Response:
    """Try a failed delivery again now, without waiting for its turn."""
    retrying = endpoints.retry_now(webhook_id)
    message = (
        "The delivery will be tried again now. Reload to see how it went."
        if retrying
        else "This webhook has no failed delivery to try again."
    )
    return _back_to_the_list(Retry(retrying), message)


@bp.post("/<id:webhook_id>/skip")
@api("admin", replies={200: SkippedEvent})
def skip(caller: Caller, webhook_id: int, body: EventToSkip) -> Response:
    """Move a handler past the event on which it is failing. It never gets that event."""
    skipped = endpoints.skip(caller.author, webhook_id, body.position)
    message = (
        f"Event {body.position} is skipped."
        if skipped
        else "Nothing was skipped, since the handler is not failing on that event."
    )
    return _back_to_the_list(SkippedEvent(skipped), message)


@bp.put("/<id:webhook_id>/pause")
@api("admin", replies={200: WebhookPause})
def pause(caller: Caller, webhook_id: int) -> Response:
    """Send nothing to a webhook until it is resumed. It keeps its position."""
    changed = endpoints.pause(caller.author, webhook_id)
    message = "The webhook is paused." if changed else "This webhook was paused already."
    return _back_to_the_list(WebhookPause(paused=True, changed=changed), message)


@bp.delete("/<id:webhook_id>/pause")
@api("admin", replies={200: WebhookPause})
def resume(caller: Caller, webhook_id: int) -> Response:
    """Send a paused webhook what it has missed, and go on from there."""
    changed = endpoints.resume(caller.author, webhook_id)
    message = "The webhook is resumed." if changed else "This webhook was not paused."
    return _back_to_the_list(WebhookPause(paused=False, changed=changed), message)


def _back_to_the_list(result: Struct, message: str) -> Response:
    return respond(result, redirect=url_for("admin.webhooks.index"), message=message)


def _shaped(one: standing.Standing) -> Webhook:
    return Webhook(
        *(one.id, one.url, one.types, one.lag_seconds, one.failures, one.last_error),
        created_at=as_datetime(one.created_at),
        last_delivered_at=_time(one.last_delivered_at),
        last_error_at=_time(one.last_error_at),
        retry_at=_time(one.retry_at),
        paused_because=one.paused_because,
        handler=one.handler,
        unattended=one.unattended,
        failing_on=one.failing_on,
    )


def _time(seconds: int | None) -> datetime | None:
    return None if seconds is None else as_datetime(seconds)
