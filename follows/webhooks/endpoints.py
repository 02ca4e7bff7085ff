"""Adding, pausing and removing webhooks. Only the command line adds, so no request names a URL."""

import base64
import secrets
import time
from collections.abc import Collection
from typing import Literal

from flask import current_app
from sqlalchemy import ColumnElement, Delete, Update, delete, insert, select, update

from follows.common import clock
from follows.common.logs import log
from follows.db import audit
from follows.db.connection import Connection, current_database, sql, write, write_one
from follows.db.models import Webhook
from follows.errors import NotFound
from follows.settings import current_settings
from follows.store import event_log
from follows.webhooks import addresses

REMEMBERED_SECONDS = 3
THE_SITE = audit.Author(None, "the site")

PauseCause = Literal["asked", "gone", "copy"]
PAUSED_BECAUSE: dict[PauseCause, str] = {
    "asked": "an admin paused it",
    "gone": "its receiver answered 410 Gone",
    "copy": "the site was started under another address or database, and may be a copy",
}

_MEMORY = "follows.has_webhook"
_ANY = select(Webhook.id).limit(1)


def add(url: str, types: Collection[str] = ()) -> tuple[int, str]:
    """Returns its id and secret. It gets events from now on, of all types unless some are named."""
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    url = addresses.checked(url)
    row = {
        "url": url,
        "secret": secret,
        "types": ",".join(sorted(set(types))),
        "position": event_log.head(),
        "created_at": clock.now(),
        "sent_from": _own_address(),
    }

    def store(connection: Connection) -> int:
        webhook_id = connection.insert(insert(Webhook), **row)
        _record(connection, audit.COMMAND_LINE, "add-webhook", webhook_id, addresses.shown(url))
        return webhook_id

    webhook_id = write(store)
    current_app.extensions.pop(_MEMORY, None)
    return webhook_id, secret


def remove(webhook_id: int) -> None:
    statement = delete(Webhook).filter_by(id=webhook_id)
    _change(audit.COMMAND_LINE, "remove-webhook", webhook_id, statement)
    current_app.extensions.pop(_MEMORY, None)


def pause(author: audit.Author, webhook_id: int, cause: PauseCause = "asked") -> bool:
    """Returns whether it was running. It keeps its position."""
    running = update(Webhook).filter_by(id=webhook_id, paused_because=None)
    paused = _change(author, "pause-webhook", webhook_id, running.values(paused_because=cause))
    if paused and author == THE_SITE:
        log.warning(
            "Webhook %d is paused, because %s. To go on, run: follows webhook resume %d",
            *(webhook_id, PAUSED_BECAUSE[cause], webhook_id),
        )
    return paused


def resume(author: audit.Author, webhook_id: int) -> bool:
    """Returns whether it was paused, or would have been as that of a copy."""
    address = _own_address()
    stopped: ColumnElement[bool] = Webhook.paused_because.is_not(None)
    if address:
        stopped |= Webhook.sent_from != address
    statement = update(Webhook).where(Webhook.id == webhook_id, stopped)
    running = statement.values(paused_because=None, retry_at_ms=0, sent_from=address)
    return _change(author, "resume-webhook", webhook_id, running)


def sender() -> str:
    """What tells this site from a copy: its public address, or else where its database is.

    It leaves out what differs between the servers of one site: a pooler's port, a Galera node.
    """
    if public_url := current_settings().public_url:
        return public_url
    database = current_database()
    if database.sqlite_path:
        return str(database.sqlite_path.resolve())
    url = database.engine.url
    return f"{'' if database.is_galera else url.host}/{url.database}/{database.schema}"


def adopt(webhook_id: int) -> None:
    """Records this site as the sender of a webhook that has none yet."""
    unclaimed = update(Webhook).filter_by(id=webhook_id, sent_from=None)
    adopted = unclaimed.values(sent_from=sender())
    write_one(adopted)


def retry_now(webhook_id: int) -> bool:
    """Returns whether a delivery had failed."""
    if sql.first(_ANY.filter_by(id=webhook_id)) is None:
        raise _no_such_webhook()
    failing = update(Webhook).where(Webhook.id == webhook_id, Webhook.failures > 0)
    return bool(write_one(failing.values(retry_at_ms=0)))


def skip(author: audit.Author, webhook_id: int, position: int | None) -> bool:
    """Moves a handler past the event at this position. Returns whether it was failing on that."""
    failing = update(Webhook).where(
        *(Webhook.id == webhook_id, Webhook.handler.is_not(None)),
        *(Webhook.failures > 0, Webhook.delivery_id != "", Webhook.delivery_end == position),
    )
    moved = failing.values(
        position=position, delivery_id="", delivery_body=None, failures=0, retry_at_ms=0
    )
    return _change(author, "skip-event", webhook_id, moved, f", event {position}")


def with_url(url: str) -> list[int]:
    return sql.column(select(Webhook.id).filter_by(url=url).order_by(Webhook.id))


def any_exist() -> bool:
    """Cheap enough for every page: the answer can be a few seconds old."""
    until, found = current_app.extensions.get(_MEMORY, (0.0, False))
    if time.monotonic() >= until:
        found = sql.first(_ANY) is not None
        current_app.extensions[_MEMORY] = (time.monotonic() + REMEMBERED_SECONDS, found)
    return bool(found)


def _own_address() -> str | None:
    """A command is often run without the setting. The first server to send then fills it in."""
    return current_settings().public_url or None


def _change(
    author: audit.Author,
    action: audit.Action,
    webhook_id: int,
    statement: Update | Delete,
    more: str = "",
) -> bool:
    def change(connection: Connection) -> bool:
        find = select(Webhook.handler, Webhook.url).filter_by(id=webhook_id).with_for_update()
        if (row := connection.first(find)) is None:
            raise _no_such_webhook()
        if changed := bool(connection.run(statement)):
            _record(
                connection, author, action, webhook_id, (row[0] or addresses.shown(row[1])) + more
            )
        return changed

    return write(change)


def _record(
    connection: Connection, author: audit.Author, action: audit.Action, webhook_id: int, about: str
) -> None:
    detail = f"{webhook_id}: {about}"[:500]
    audit.append(connection, author, action, "", detail=detail)


def _no_such_webhook() -> NotFound:
    return NotFound("webhook-not-found", "There is no such webhook.")
