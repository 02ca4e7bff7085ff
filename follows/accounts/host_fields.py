"""The fields that a host sends. Nobody edits those here, or the host would soon undo it."""

from collections.abc import Collection
from typing import Literal, get_args

from sqlalchemy import select, update

from follows.db.connection import Connection, Reader, sql
from follows.db.models import User
from follows.db.parameters import IDS
from follows.db.records import Profile
from follows.errors import Forbidden
from follows.i18n import _
from follows.settings import current_settings

Field = Literal["name", "handle", "bio", "portrait_url", "private"]
ALL: tuple[Field, ...] = get_args(Field)

_OF_USERS = select(User.id, User.host_fields).where(User.id.in_(IDS))


def closed(user: Profile, reader: Reader = sql) -> set[str]:
    """The fields of this profile that only a service can change."""
    return sent(user, reader) | always_closed(user)


def always_closed(user: Profile) -> set[str]:
    """A host that owns the accounts owns these, whether or not it sends them."""
    is_its_account = current_settings().sign_in_url and user.is_person
    return {"name", "handle", "portrait_url"} if is_its_account else set()


def sent(user: Profile, reader: Reader = sql) -> set[str]:
    return sent_by_user([user.id], reader)[user.id] if user.external_id else set()


def sent_by_user(user_ids: list[int], reader: Reader) -> dict[int, set[str]]:
    return {user_id: parsed(stored) for user_id, stored in reader.rows(_OF_USERS, ids=user_ids)}


def parsed(stored: str | None) -> set[str]:
    return set((stored or "").split())


def store(connection: Connection, user_id: int, fields: Collection[str]) -> None:
    """It makes no event, since the profile itself stays as it is."""
    connection.run(update(User).filter_by(id=user_id).values(host_fields=" ".join(sorted(fields))))


def refuse_changes(reader: Reader, user: Profile, changed: Collection[str]) -> None:
    if changed and closed(user, reader).intersection(changed):
        raise managed_by_host()


def managed_by_host() -> Forbidden:
    return Forbidden("managed-by-host", _("This is done on the main site, where your account is."))
