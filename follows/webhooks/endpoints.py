"""Adding and removing webhooks. Only the command line does, so no request can name a URL."""

import base64
import secrets
import time
from collections.abc import Collection

from flask import current_app
from sqlalchemy import delete, insert, select, update

from follows.common import clock
from follows.db import audit, events
from follows.db.connection import Connection, sql, write
from follows.db.models import Webhook
from follows.errors import NotFound
from follows.store import feed
from follows.webhooks import addresses

REMEMBERED_SECONDS = 3

_MEMORY = "follows.has_webhook"
_ANY = select(Webhook.id).limit(1)


def add(url: str, types: Collection[events.Type] = ()) -> tuple[int, str]:
    """Its id and its secret. It gets the events from now on, of all types unless some are named."""
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    url = addresses.checked(url)
    row = {
        "url": url,
        "secret": secret,
        "types": ",".join(sorted(set(types))),
        "position": feed.head(),
        "created_at": clock.now(),
    }

    def store(connection: Connection) -> int:
        webhook_id = connection.insert(insert(Webhook), **row)
        _record(connection, "add-webhook", webhook_id, url)
        return webhook_id

    webhook_id = write(store)
    current_app.extensions.pop(_MEMORY, None)
    return webhook_id, secret


def remove(webhook_id: int) -> None:
    def drop(connection: Connection) -> None:
        found = connection.first(select(Webhook.url).filter_by(id=webhook_id))
        if not (found and connection.run(delete(Webhook).filter_by(id=webhook_id))):
            raise _no_such_webhook()
        _record(connection, "remove-webhook", webhook_id, found[0])

    write(drop)
    current_app.extensions.pop(_MEMORY, None)


def retry_now(webhook_id: int) -> bool:
    """Returns whether a delivery had failed."""
    if sql.first(_ANY.filter_by(id=webhook_id)) is None:
        raise _no_such_webhook()
    failing = update(Webhook).where(Webhook.id == webhook_id, Webhook.failures > 0)
    return bool(write(lambda connection: connection.run(failing.values(retry_at_ms=0))))


def with_url(url: str) -> list[int]:
    return sql.column(select(Webhook.id).filter_by(url=url).order_by(Webhook.id))


def any_exist() -> bool:
    """Cheap enough for every page: the answer can be a few seconds old."""
    until, found = current_app.extensions.get(_MEMORY, (0.0, False))
    if time.monotonic() >= until:
        found = sql.first(_ANY) is not None
        current_app.extensions[_MEMORY] = (time.monotonic() + REMEMBERED_SECONDS, found)
    return bool(found)


def _record(connection: Connection, action: audit.Action, webhook_id: int, url: str) -> None:
    detail = f"{webhook_id}: {addresses.shown(url)}"[:500]
    audit.append(connection, audit.COMMAND_LINE, action, "", detail=detail)


def _no_such_webhook() -> NotFound:
    return NotFound("webhook-not-found", "There is no such webhook.")
