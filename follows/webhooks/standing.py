"""How each webhook is doing, for the command line, the admin page and Prometheus."""

from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import select

from follows.common import clock
from follows.common.logs import log
from follows.db import events
from follows.db.connection import Row, sql
from follows.db.models import Webhook
from follows.webhooks import addresses, endpoints

UNATTENDED_SECONDS = 60


class Standing(NamedTuple):
    """How one webhook is doing. Its last error stays after a success, when `failures` is 0."""

    id: int
    url: str
    types: list[str]
    lag_seconds: int
    retry_at: int | None
    # It is a handler for which events wait, and which no process has taken up.
    unattended: bool
    # The position of the event on which a handler is failing.
    failing_on: int | None
    handler: str | None
    created_at: int
    failures: int
    last_error: str | None
    last_error_at: int | None
    last_delivered_at: int | None
    paused_because: endpoints.PauseCause | None

    @property
    def why_paused(self) -> str | None:
        return self.paused_because and endpoints.PAUSED_BECAUSE[self.paused_because]


_ALL = select(
    *(Webhook.id, Webhook.url, Webhook.types, Webhook.position, Webhook.retry_at_ms),
    *(Webhook.runner_until, Webhook.delivery_end),
    *(getattr(Webhook, name) for name in Standing._fields[7:]),
).order_by(Webhook.id)


def of_all() -> list[Standing]:
    return [_standing(row) for row in sql.rows(_ALL)]


def _standing(row: Row) -> Standing:
    webhook_id, url, types, position, retry_at_ms, runner_until, delivery_end, *stored = row
    waiting = events.after(position, 1)
    # While no worker runs, events wait for their positions too.
    lag = max(0, clock.now() - waiting[0].created_at) if waiting else events.lag_seconds()
    retry_at = -(-retry_at_ms // 1000) or None
    named = types.split(",") if types else []
    one = Standing(
        webhook_id, url and addresses.shown(url), named, lag, retry_at, False, None, *stored
    )
    if not one.handler:
        return one
    idle_seconds = min(lag, clock.now() - max(runner_until, retry_at or 0))
    return one._replace(
        unattended=idle_seconds > UNATTENDED_SECONDS and not one.paused_because,
        failing_on=delivery_end if one.failures else None,
    )


def warn_of_unattended() -> None:
    for one in of_all():
        if one.unattended:
            log.warning(
                "No process is running the handler %s, and events have waited %d s for it. "
                "If it was renamed or removed, run: follows webhook remove %d",
                *(one.handler, one.lag_seconds, one.id),
            )


class Gauges(Collector):
    def collect(self) -> list[GaugeMetricFamily]:
        lag = _gauge("lag_seconds", "How long the oldest undelivered event has waited")
        failures = _gauge("failures", "Tries that have failed since the last success")
        error = _gauge("last_error_timestamp_seconds", "When a try last failed, and why", "error")
        paused = _gauge("paused", "Whether it is paused")
        for one in of_all():
            paused.add_metric([str(one.id)], bool(one.paused_because))
            lag.add_metric([str(one.id)], one.lag_seconds)
            failures.add_metric([str(one.id)], one.failures)
            if one.last_error and one.last_error_at:
                error.add_metric([str(one.id), one.last_error], one.last_error_at)
        return [lag, failures, error, paused]


def _gauge(name: str, words: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"follows_webhook_{name}", words, labels=["webhook", *labels])
