"""Uploaded portraits, which are kept in SQL."""

import hashlib

from sqlalchemy import delete, insert, select

from follows.accounts import typed_text
from follows.db.connection import Reader, sql
from follows.db.models import Portrait
from follows.db.records import Profile
from follows.store.transaction import Transaction

LONGEST_URL = 500


def store(tx: Transaction, user: Profile, image: bytes | None, url: str | None = None) -> None:
    """Replaces the portrait with an upload, with the address of one, or with none."""
    tx.run(delete(Portrait).where(Portrait.user_id == user.id))
    version = None
    if image is not None:
        tx.run(insert(Portrait), user_id=user.id, image=image)
        version = hashlib.sha256(image).hexdigest()[:12]
    tx.edit(user, portrait_url=url, portrait_version=version)


def checked_url(given: str) -> str | None:
    """The address is stored and never fetched. The empty string means no portrait."""
    return typed_text.web_address("portrait_url", given, LONGEST_URL) if given else None


def image_of(user_id: int, reader: Reader = sql) -> bytes | None:
    image: bytes | None = reader.scalar(select(Portrait.image).where(Portrait.user_id == user_id))
    return image
