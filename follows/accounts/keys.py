"""Service keys and personal keys. A key is shown once, and only its hash is stored."""

import time
from collections.abc import Collection
from typing import NamedTuple

from flask import current_app
from sqlalchemy import bindparam, delete, func, insert, select, update

from follows.accounts import scopes, typed_text
from follows.accounts.callers import Caller
from follows.accounts.scopes import Scope
from follows.accounts.tokens import digest, new_secret
from follows.common import clock
from follows.db import audit
from follows.db.connection import sql, write
from follows.db.models import ApiKey, User
from follows.db.parameters import number
from follows.db.records import PROFILE_COLUMNS, Profile
from follows.errors import Invalid, NotFound
from follows.i18n import _
from follows.store.transaction import Transaction, transactional

MOST_PERSONAL_KEYS = 20
TRUSTED_SECONDS = 1.0

_FIND = (
    select(ApiKey.id, ApiKey.name, ApiKey.scopes, ApiKey.external_ids, *PROFILE_COLUMNS)
    .outerjoin(User, User.id == ApiKey.user_id)
    .where(ApiKey.digest == bindparam("given"))
)
_LISTED = select(
    ApiKey.id,
    ApiKey.name,
    ApiKey.created_at,
    ApiKey.scopes,
    ApiKey.external_ids,
    ApiKey.last_used_at,
)
_SAVE_USE = (
    update(ApiKey)
    .where(ApiKey.id == number("key"), func.coalesce(ApiKey.last_used_at, 0) < number("at"))
    .values(last_used_at=number("at"))
)


class Key(NamedTuple):
    id: int
    name: str
    created_at: int
    scopes: tuple[Scope, ...] = ()
    external_ids: bool = False
    last_used_at: int | None = None


def caller_for(secret: str, *, for_reading: bool) -> Caller | None:
    """A read trusts a service key that was good a second ago. A write always checks."""
    given, trusted = digest(secret), _trusted_lately()
    if for_reading and (known := trusted.get(given)) and time.monotonic() < known[0]:
        return known[1]
    until = time.monotonic() + TRUSTED_SECONDS
    row = sql.first(_FIND, given=given)
    if row is None:
        trusted.pop(given, None)
        return None
    key_id, name, stored_scopes, external_ids, user_id = row[:5]
    if user_id is None:
        allowed = scopes.needs_met_by(scopes.parsed(stored_scopes))
        service = Caller(
            service=True,
            key_id=key_id,
            key_name=name,
            allowed=allowed,
            external_ids_only=external_ids,
        )
        _last_uses()[key_id] = clock.now()
        trusted[given] = (until, service)
        return service
    user = Profile(*row[4:])
    return Caller(user, key_id=key_id) if user.active else None


@transactional
def create_personal(tx: Transaction, user_id: int, name: str) -> tuple[Key, str]:
    tx.active_person(user_id)
    if tx.scalar(select(func.count()).where(ApiKey.user_id == user_id)) >= MOST_PERSONAL_KEYS:
        message = _("An account can have {most} keys. Revoke one first.", most=MOST_PERSONAL_KEYS)
        raise Invalid("name", "too-many-keys", message)
    return _create(tx, user_id, name)


@transactional
def create_service(
    tx: Transaction,
    author: audit.Author,
    name: str,
    reason: str = "",
    limited_to: Collection[Scope] = (),
    external_ids: bool = False,
) -> tuple[Key, str]:
    key, secret = _create(tx, None, name, scopes.stored(limited_to), external_ids)
    limits = ", ".join(key.scopes) + ("; external ids only" if external_ids else "")
    audit.append(tx, author, "create-key", reason, detail=f"{key.name} ({limits})")
    return key, secret


@transactional
def revoke_personal(tx: Transaction, user_id: int, key_id: int) -> None:
    _revoke(tx, user_id, key_id)


@transactional
def revoke_service(tx: Transaction, author: audit.Author, key_id: int, reason: str) -> None:
    """The sessions and links that came from the key go with it."""
    audit.append(tx, author, "revoke-key", reason, detail=_revoke(tx, None, key_id))
    _trusted_lately().clear()


def owned_by(user_id: int | None) -> list[Key]:
    """A user's personal keys, or for None the service keys."""
    query = _LISTED.where(ApiKey.user_id == user_id).order_by(ApiKey.id.desc())
    return [
        Key(key_id, name, made, () if user_id is not None else scopes.parsed(stored_scopes), *rest)
        for key_id, name, made, stored_scopes, *rest in sql.rows(query)
    ]


def checked_name(name: str) -> str:
    return typed_text.required_line("name", name, 100)


def save_last_uses() -> None:
    """Stores when keys were last used. A worker does it, so that no read waits for a write."""
    uses = _last_uses()
    if rows := [{"key": key_id, "at": uses.pop(key_id)} for key_id in sorted(uses)]:
        write(lambda connection: connection.run_many(_SAVE_USE, rows))


def _create(
    tx: Transaction,
    user_id: int | None,
    name: str,
    stored_scopes: str | None = None,
    external_ids: bool = False,
) -> tuple[Key, str]:
    name = checked_name(name)
    secret = new_secret("fs_" if user_id is None else "fp_")
    key_id = tx.insert(
        insert(ApiKey),
        digest=digest(secret),
        name=name,
        user_id=user_id,
        scopes=stored_scopes,
        external_ids=external_ids,
        created_at=tx.now,
    )
    allowed = scopes.parsed(stored_scopes) if user_id is None else ()
    return Key(key_id, name, tx.now, allowed, external_ids), secret


def _revoke(tx: Transaction, user_id: int | None, key_id: int) -> str:
    name: str | None = tx.scalar(
        select(ApiKey.name).where(ApiKey.id == key_id, ApiKey.user_id == user_id)
    )
    if name is None:
        raise NotFound("key-not-found", _("There is no such key."))
    tx.run(delete(ApiKey).where(ApiKey.id == key_id))
    return name


def _trusted_lately() -> dict[str, tuple[float, Caller]]:
    """Service keys that were checked lately, by digest, with the time until which that counts."""
    trusted: dict[str, tuple[float, Caller]] = current_app.extensions.setdefault("follows.keys", {})
    return trusted


def _last_uses() -> dict[int, int]:
    uses: dict[int, int] = current_app.extensions.setdefault("follows.key_uses", {})
    return uses
