"""Takes each webhook's deliveries to its destination, in the process that holds the lease."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import Protocol

from flask import Flask

from follows.common.forks import per_process
from follows.common.logs import log
from follows.errors import Unavailable
from follows.webhooks import deliveries
from follows.webhooks.deliveries import Delivery, Failure, Pending
from follows.webhooks.posting import Poster
from follows.worker.background import current_worker

MOST_AT_ONCE = 32
# A webhook with a long backlog gives its thread back after this, as the process may want to exit.
TURN_SECONDS = 3
# At a stop, a delivery under way has this long to be accepted. Otherwise it is sent again later.
LAST_CHANCE_SECONDS = 1
PAUSE_AFTER_FAULT_SECONDS = 10


class Destination(Protocol):
    def deliver(self, delivery: Delivery) -> Failure | None: ...

    def interrupt(self) -> None: ...

    def close(self) -> None: ...


class Dispatcher:
    """Gives each webhook that is behind a turn on a pool of threads. The worker polls it."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._stopping = False

    @per_process
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(MOST_AT_ONCE, thread_name_prefix="follows-webhook")

    @per_process
    def _turns(self) -> dict[int, Future[None]]:
        return {}

    @per_process
    def _in_use(self) -> dict[int, Destination]:
        return {}

    @per_process
    def _not_before(self) -> dict[int, float]:
        return {}

    def poll(self) -> None:
        if not current_worker().holds_lease:
            return
        # This comes before the read, as a turn that ends later may have set a time for its retry.
        busy = {i for i, turn in self._turns.items() if not turn.done()}
        for webhook_id in deliveries.due():
            if webhook_id not in busy and self._not_before.get(webhook_id, 0) <= time.monotonic():
                # The pool takes no more work once the interpreter has begun to exit.
                with suppress(RuntimeError):
                    self._turns[webhook_id] = self._pool.submit(self._take_turn, webhook_id)

    def close(self) -> None:
        self._stopping = True
        turns = list(self._turns.values())
        patience: float = LAST_CHANCE_SECONDS
        while wait(turns, patience).not_done:
            patience = 0.1
            for destination in list(self._in_use.values()):
                destination.interrupt()
        self._pool.shutdown()

    def _take_turn(self, webhook_id: int) -> None:
        try:
            with self._app.app_context():
                if pending := deliveries.pending(webhook_id):
                    with closing(Poster(pending.url, pending.secret)) as destination:
                        self._in_use[webhook_id] = destination
                        self._send(pending, destination)
        except Unavailable:
            # The outage has been logged where it was met. A success may not have been stored.
            self._not_before[webhook_id] = time.monotonic() + 1
        except Exception:
            log.exception("Webhook %d failed, and will be tried again", webhook_id)
            self._not_before[webhook_id] = time.monotonic() + PAUSE_AFTER_FAULT_SECONDS
        finally:
            self._in_use.pop(webhook_id, None)

    def _send(self, pending: Pending | None, destination: Destination) -> None:
        """Sends until the webhook has caught up, fails, or has had its turn."""
        end = time.monotonic() + TURN_SECONDS
        while pending and current_worker().holds_lease and time.monotonic() < end:
            if self._stopping:
                return
            if failure := destination.deliver(pending.delivery):
                if not self._stopping:
                    deliveries.failed(pending, failure)
                return
            pending = deliveries.accepted(pending)
