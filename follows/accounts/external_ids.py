"""The ids by which a host knows its users, also after a user is deleted."""

import re
from collections.abc import Sequence
from uuid import UUID

from more_itertools import chunked
from sqlalchemy import bindparam, delete, func, insert, select, update

from follows.accounts.tokens import digest
from follows.db.connection import Reader, sql
from follows.db.models import DeletedExternalId, Event, HeldHandle, User
from follows.db.parameters import IDS, TEXTS
from follows.errors import Invalid
from follows.store.transaction import Transaction

LONGEST = 255
# DuckDB reads this pattern too.
ANY_UUID = "(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"

# Control characters, halves of surrogate pairs, line separators, and overrides of direction.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
_IDS_AT_ONCE = 500

_OWNERS = select(User.external_id, User.id).where(User.external_id.in_(TEXTS))
_OF_USERS = select(User.id, User.external_id).where(User.id.in_(IDS), User.external_id.is_not(None))
_OF_DELETED = select(HeldHandle.user_id, HeldHandle.external_id, HeldHandle.last_event_id).where(
    HeldHandle.user_id.in_(IDS), HeldHandle.external_id.is_not(None)
)
_DELETED = select(DeletedExternalId.digest).where(DeletedExternalId.digest.in_(TEXTS))
_LAST_OWNER = select(DeletedExternalId.user_id).where(
    DeletedExternalId.digest == bindparam("wanted")
)


def is_valid(value: str) -> bool:
    """A space at the end is refused, not trimmed: MySQL would take "a " and "a" for one id."""
    return 0 < len(value) <= LONGEST and value == value.strip() and not _NOT_TEXT.search(value)


def require_valid(value: str) -> None:
    if not is_valid(value):
        message = (
            f"An external id has 1 to {LONGEST} characters, with no control character "
            f"and no space at either end. This one is {value!a:.60}."
        )
        raise Invalid("external_id", "invalid", message)


def owner_ids(values: Sequence[str], reader: Reader = sql) -> dict[str, int]:
    """The ids of the users who have these external ids."""
    usual = {value: as_imported(value) for value in values if is_valid(value)}
    owners = reader.mapping(_OWNERS, ids=[*{*usual, *usual.values()}]) if usual else {}
    found = {value: owners.get(value, owners.get(other)) for value, other in usual.items()}
    return {value: user_id for value, user_id in found.items() if user_id is not None}


def as_imported(value: str) -> str:
    """An import stores a UUID in its usual form, as it cannot know how the host spells it."""
    return str(UUID(value)) if re.fullmatch(ANY_UUID, value) else value


def remember_deleted(tx: Transaction, value: str, user_id: int) -> None:
    """Keeps a digest of a deleted user's external id, until the host gives the id out again."""
    tx.run(delete(DeletedExternalId).filter_by(digest=digest(value)))
    tx.run(insert(DeletedExternalId), digest=digest(value), user_id=user_id)


def of_deleted(values: Sequence[str], reader: Reader = sql) -> set[str]:
    """Those of the ids whose user was deleted, and that the host has not given out again."""
    by_digest = {digest(value): value for value in values if is_valid(value)}
    return {by_digest[found] for found in reader.column(_DELETED, ids=list(by_digest))}


def take_from_deleted(tx: Transaction, value: str) -> None:
    """From here on in the event log, the id names its new user and not a deleted one."""
    if (deleted_id := tx.scalar(_LAST_OWNER, wanted=digest(value))) is None:
        return
    # The job that removes their follows holds this lock, so none of its events is in flight.
    tx.lock(deleted_id)
    newest = tx.scalar(select(func.max(Event.id))) or 0
    tx.run(update(HeldHandle).filter_by(user_id=deleted_id).values(last_event_id=newest))
    tx.run(delete(DeletedExternalId).filter_by(digest=digest(value)))


class InEvents:
    """The external ids by which events name these users. A deleted user's is kept for 30 days."""

    def __init__(self, user_ids: Sequence[int]) -> None:
        self._values: dict[int, str] = {}
        self._last_event_ids: dict[int, int | None] = {}
        for ids in chunked(user_ids, _IDS_AT_ONCE):
            # In this order, a user who is deleted between the two reads is still found.
            self._values |= sql.mapping(_OF_USERS, ids=ids)
            for user_id, value, last_event_id in sql.rows(_OF_DELETED, ids=ids):
                self._values[user_id], self._last_event_ids[user_id] = value, last_event_id

    def of(self, user_id: int, event_id: int) -> str | None:
        last = self._last_event_ids.get(user_id)
        return self._values.get(user_id) if last is None or event_id <= last else None
