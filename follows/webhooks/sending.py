"""Whichever process holds the lease sends. A webhook that is behind has a thread to itself."""

import threading
import time
from contextlib import closing

from flask import Flask

from follows.common.logs import log
from follows.errors import Unavailable
from follows.webhooks import deliveries
from follows.webhooks.line import Line
from follows.worker.background import current_worker

# At a stop, a delivery under way has this long to be accepted. Otherwise it is sent again later.
LAST_CHANCE_SECONDS = 1
PAUSE_AFTER_FAULT_SECONDS = 10


class Dispatcher:
    """A companion of the worker."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._senders: dict[int, _Sender] = {}
        self._stopping = threading.Event()

    def poll(self) -> None:
        if not current_worker().holds_lease:
            return
        # Before the read: one that ends after it may have set a time for its retry.
        self._senders = {i: sender for i, sender in self._senders.items() if sender.is_alive()}
        for webhook_id in deliveries.due():
            if webhook_id not in self._senders:
                self._senders[webhook_id] = _Sender(self._app, webhook_id, self._stopping)
                self._senders[webhook_id].start()

    def close(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + LAST_CHANCE_SECONDS
        for sender in self._senders.values():
            sender.join(deadline - time.monotonic())
            while sender.is_alive():
                sender.hang_up()
                sender.join(0.1)


class _Sender(threading.Thread):
    """Sends until the webhook has caught up, or fails."""

    def __init__(self, app: Flask, webhook_id: int, stopping: threading.Event) -> None:
        super().__init__(name=f"follows-webhook-{webhook_id}", daemon=True)
        self._app = app
        self._webhook_id = webhook_id
        self._stopping = stopping
        self._line: Line | None = None

    def run(self) -> None:
        with self._app.app_context():
            try:
                self._send_all()
            except Unavailable:
                # The outage has been logged where it was met. A success may not have been stored.
                self._stopping.wait(1)
            except Exception:
                log.exception("Webhook %d failed, and will be tried again", self._webhook_id)
                self._stopping.wait(PAUSE_AFTER_FAULT_SECONDS)

    def hang_up(self) -> None:
        if self._line:
            self._line.close()

    def _send_all(self) -> None:
        if not (place := deliveries.resume(self._webhook_id)):
            return
        self._line = Line(place.url, place.secret)
        with closing(self._line) as line:
            while place and current_worker().holds_lease and not self._stopping.is_set():
                error = line.post(place.delivery.id, place.delivery.body or b"")
                if error and self._stopping.is_set():
                    return
                if error:
                    if not place.failures:
                        log.warning("Webhook %d is failing: %s", self._webhook_id, error)
                    deliveries.failed(place, error)
                    return
                if place.failures:
                    log.info("Webhook %d is back", self._webhook_id)
                place = deliveries.accepted(place)
