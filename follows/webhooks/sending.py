"""Takes each webhook's deliveries to its destination.

The process that holds the worker's lease posts to URLs. A handler runs in a process that has it.
"""

import atexit
import time
from concurrent.futures import Future, wait
from contextlib import closing, nullcontext, suppress
from functools import partial
from typing import Protocol

from flask import Flask

from follows.common.daemon_pool import DaemonPool
from follows.common.forks import per_process
from follows.common.logs import log
from follows.errors import Unavailable
from follows.webhooks import deliveries
from follows.webhooks.deliveries import Delivery, Failure, Pending
from follows.webhooks.handlers import Handler
from follows.webhooks.posting import Poster
from follows.worker.background import current_worker

MOST_AT_ONCE = 32
# A webhook with a long backlog gives its thread back after this, as the process may want to exit.
TURN_SECONDS = 3
# At a stop, a delivery under way has this long to be accepted. Otherwise it is sent again later.
LAST_CHANCE_SECONDS = 1
# A handler cannot be interrupted, so it is left behind after this.
HANDLERS_LAST_CHANCE_SECONDS = 5
PAUSE_AFTER_FAULT_SECONDS = 10
# A handler's row is made again if a restore or an admin has taken it away.
REGISTER_AGAIN_SECONDS = 5


class Destination(Protocol):
    def deliver(self, delivery: Delivery) -> Failure | None: ...

    def interrupt(self) -> None: ...

    def close(self) -> None: ...


class Dispatcher:
    """Gives each webhook that is behind a turn on a pool of threads. The worker polls it."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._stopping = False
        self._handlers: dict[str, Handler] = {}
        self._registered_at = time.monotonic()
        # A site for tests runs its handlers only in `drain`.
        self.polls_handlers = True

    @per_process
    def _pool(self) -> DaemonPool:
        # A host need not close its site before it exits.
        atexit.register(self.close)
        return DaemonPool(MOST_AT_ONCE, "follows-webhook")

    @per_process
    def _turns(self) -> dict[int, Future[None]]:
        return {}

    @per_process
    def _in_use(self) -> dict[int, Destination]:
        return {}

    @per_process
    def _not_before(self) -> dict[int, float]:
        return {}

    def add(self, handler: Handler) -> None:
        """It gets every event that is committed from now on."""
        handler.register()
        self._handlers = self._handlers | {handler.name: handler}

    def poll(self) -> None:
        handlers = self._handlers if self.polls_handlers else {}
        if time.monotonic() > self._registered_at + REGISTER_AGAIN_SECONDS:
            self._registered_at = time.monotonic()
            for known in handlers.values():
                known.register()
        names = [*handlers, None] if current_worker().holds_lease else [*handlers]
        if self._stopping or not names:
            return
        # This comes before the read, as a turn that ends later may have set a time for its retry.
        busy = {i for i, turn in self._turns.items() if not turn.done()}
        for webhook_id, destination in list(self._in_use.items()):
            # A handler may take longer than its lease lasts.
            self._may_send(webhook_id, destination)
        for webhook_id, name in deliveries.due(names).items():
            handler = handlers.get(name or "")
            if webhook_id not in busy and self._not_before.get(webhook_id, 0) <= time.monotonic():
                turn = partial(self._try_turn, webhook_id, handler)
                # No thread can be started once the interpreter has begun to exit.
                with suppress(RuntimeError):
                    self._turns[webhook_id] = self._pool.submit(turn)

    def drain(self) -> None:
        """Runs the handlers in this thread until no event waits. Raises the first one's error."""
        waiting = {handler.register(): handler for handler in self._handlers.values()}
        raised: list[BaseException] = []
        # A handler's own writes may give the others more to do.
        while not self._stopping and (behind := list(filter(deliveries.is_behind, waiting))):
            for webhook_id in behind:
                with (handler := waiting[webhook_id]).turn:
                    handler.raised = None
                    if not self._take_turn(webhook_id, handler):
                        time.sleep(0.05)
                    elif handler.raised:
                        raised.append(handler.raised)
                        del waiting[webhook_id]
        if raised:
            raise raised[0]

    def close(self) -> None:
        self._stopping = True
        turns = list(self._turns.values())
        patience: float = LAST_CHANCE_SECONDS
        end = time.monotonic() + HANDLERS_LAST_CHANCE_SECONDS
        while (running := wait(turns, patience).not_done) and time.monotonic() < end:
            patience = 0.1
            for destination in list(self._in_use.values()):
                destination.interrupt()
        self._pool.shut_down(wait=not running)
        atexit.unregister(self.close)

    def _try_turn(self, webhook_id: int, handler: Handler | None) -> None:
        try:
            with self._app.app_context(), handler.turn if handler else nullcontext():
                self._take_turn(webhook_id, handler)
        except Unavailable:
            # The outage has been logged where it was met. A success may not have been stored.
            self._not_before[webhook_id] = time.monotonic() + 1
        except Exception:
            log.exception("Webhook %d failed, and will be tried again", webhook_id)
            self._not_before[webhook_id] = time.monotonic() + PAUSE_AFTER_FAULT_SECONDS

    def _take_turn(self, webhook_id: int, handler: Handler | None) -> bool:
        """Returns False if it is another process's turn."""
        if not self._may_send(webhook_id, handler):
            return False
        if pending := deliveries.pending(webhook_id):
            destination: Destination = handler or Poster(pending.url, pending.secret)
            with closing(destination):
                self._in_use[webhook_id] = destination
                try:
                    self._send(pending, destination)
                finally:
                    self._in_use.pop(webhook_id, None)
        return True

    def _may_send(self, webhook_id: int, destination: Destination | None) -> bool:
        if isinstance(destination, Handler):
            return destination.claim(webhook_id)
        return current_worker().holds_lease

    def _send(self, pending: Pending | None, destination: Destination) -> None:
        """Sends until the webhook has caught up, fails, or has had its turn."""
        end = time.monotonic() + TURN_SECONDS
        while (
            pending and time.monotonic() < end and self._may_send(pending.webhook_id, destination)
        ):
            if self._stopping:
                return
            if failure := destination.deliver(pending.delivery):
                if not self._stopping:
                    deliveries.failed(pending, failure)
                return
            pending = deliveries.accepted(pending)
