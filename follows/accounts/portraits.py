"""Uploaded portraits, which are kept in SQL."""

import hashlib

from sqlalchemy import delete, insert, select

from follows.accounts import callers, pictures
from follows.db.connection import Reader, sql
from follows.db.models import Portrait
from follows.db.records import Profile
from follows.store.transaction import Transaction, transactional


def upload(caller: callers.Caller, user_id: int, data: bytes) -> Profile:
    return _replace(caller, user_id, pictures.as_portrait(data))


def remove(caller: callers.Caller, user_id: int) -> Profile:
    return _replace(caller, user_id, None)


@transactional
def _replace(tx: Transaction, caller: callers.Caller, user_id: int, image: bytes | None) -> Profile:
    user = tx.active_user(user_id)
    callers.require_account_control(caller, user)
    store(tx, user, image)
    return user


def store(tx: Transaction, user: Profile, image: bytes | None) -> None:
    tx.run(delete(Portrait).where(Portrait.user_id == user.id))
    url = None
    if image is not None:
        tx.run(insert(Portrait), user_id=user.id, image=image)
        url = f"/users/{user.id}/portrait?v={hashlib.sha256(image).hexdigest()[:12]}"
    tx.edit(user, portrait_url=url)


def image_of(user_id: int, reader: Reader = sql) -> bytes | None:
    image: bytes | None = reader.scalar(select(Portrait.image).where(Portrait.user_id == user_id))
    return image
