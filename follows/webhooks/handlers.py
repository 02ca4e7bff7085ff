"""Webhooks whose destination is a function of the host's.

The process that holds the worker's lease may not have that function. So each handler has a lease
of its own, in its row, which a process takes only while there are events to handle.
"""

import secrets
import threading
import time
from collections.abc import Callable, Collection

import msgspec
from sqlalchemy import insert, select, update

from follows.common import clock
from follows.common.forks import per_process
from follows.common.logs import first_line, log
from follows.db.connection import Connection, sql, write, write_one
from follows.db.models import LogState, Webhook
from follows.graph import event_feed
from follows.store import event_log
from follows.webhooks.deliveries import Delivery, EventsDelivery, Failure, ResetDelivery
from follows.worker import lease


class Handler:
    """One of this process's handlers. It is its own `Destination`."""

    def __init__(
        self, name: str, types: Collection[str], call: Callable[[event_feed.Event], object]
    ) -> None:
        self.name, self._types, self._call = name, types, call
        # What the function raised the last time, if it did.
        self.raised: BaseException | None = None
        # The holder that last took the lease, and the time until which it surely has it.
        self._held = ("", 0.0)

    @per_process
    def turn(self) -> "threading.RLock":
        """The lease keeps other processes out, and this lock keeps other threads out."""
        return threading.RLock()

    @per_process
    def _holder(self) -> str:
        return lease.new_holder()

    def register(self) -> int:
        """Returns its webhook's id. A new one starts at the log's head."""
        types = ",".join(sorted(self._types))
        find = select(Webhook.id, Webhook.types).filter_by(handler=self.name)

        def store(connection: Connection) -> int:
            # The lock also makes processes that start together take turns.
            head = connection.scalar(select(LogState.head).with_for_update())
            if known_id := connection.scalar(find):
                connection.run(update(Webhook).filter_by(id=known_id).values(types=types))
                return int(known_id)
            # Nothing is signed with the secret, but a restore tells webhooks apart by it.
            row = {"url": "", "secret": secrets.token_hex(16), "created_at": clock.now()}
            return connection.insert(
                insert(Webhook), handler=self.name, types=types, position=head, **row
            )

        if (known := sql.first(find)) and known[1] == types:
            return int(known[0])
        # This numbers the events that were committed earlier, which are not for a new handler.
        event_log.head()
        return write(store)

    def claim(self, webhook_id: int) -> bool:
        """Takes or renews its lease. It is cheap to call often."""
        holder, asked_at = self._holder, time.monotonic()
        if self._held[0] == holder and asked_at < self._held[1]:
            return True
        now = lease.current().read_at
        row = sql.first(select(Webhook.runner, Webhook.runner_until).filter_by(id=webhook_id))
        if row is None or (row[0] != holder and lease.is_live(row[1] - now)):
            return False
        # Another thread of this process may renew it at the same moment.
        unchanged = (Webhook.runner == holder) | (
            (Webhook.runner == row[0]) & (Webhook.runner_until == row[1])
        )
        take = update(Webhook).where(Webhook.id == webhook_id, unchanged)
        take = take.values(runner=holder, runner_until=now + lease.SECONDS)
        if taken := bool(write_one(take)):
            self._held = (holder, asked_at + lease.SURE_SECONDS / 2)
        return taken

    def deliver(self, delivery: Delivery) -> Failure | None:
        self.raised = None
        for event in self._events_in(delivery):
            try:
                if not self._types or event.type in self._types:
                    self._call(event)
            except (Exception, SystemExit) as error:
                log.exception("The handler %s failed on event %d", self.name, event.position)
                self.raised = error
                words = f"{type(error).__name__}: {first_line(error)}"[:200]
                return Failure("".join(filter(str.isprintable, words)))
        return None

    def _events_in(self, delivery: Delivery) -> list[event_feed.Event]:
        body = msgspec.json.decode(delivery.body or b"", type=EventsDelivery | ResetDelivery)
        if isinstance(body, EventsDelivery):
            return body.data.items
        log.warning("The handler %s may have missed events, as the log began anew", self.name)
        return [event_feed.Event(body.data.position, "reset", None, body.timestamp, *[None] * 4)]

    def interrupt(self) -> None:
        """Python cannot stop a function that another thread is running."""

    def close(self) -> None:
        pass
