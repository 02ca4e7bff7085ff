"""One-time links. Opening one changes nothing, as mail scanners and previews open them too."""

from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select

from follows.accounts import callers
from follows.accounts.tokens import digest, new_secret
from follows.common import clock
from follows.db.connection import Connection, Reader, sql
from follows.db.models import Link
from follows.errors import Gone
from follows.i18n import _
from follows.store.transaction import Transaction, transactional

Purpose = Literal["sign-in", "reset", "first-admin"]

LIFETIME_SECONDS: dict[Purpose, int] = {
    "sign-in": 10 * clock.MINUTE,
    "reset": clock.DAY,
    "first-admin": clock.HOUR,
}


class Issued(NamedTuple):
    token: str
    expires_at: int

    @property
    def path(self) -> str:
        return f"/links/{self.token}"


class Pending(NamedTuple):
    id: int
    purpose: Purpose
    user_id: int | None
    key_id: int | None


def issue(
    connection: Connection, purpose: Purpose, user_id: int | None, key_id: int | None = None
) -> Issued:
    if purpose == "reset":
        # A second one is asked for because the first was lost, or went to the wrong person.
        connection.run(delete(Link).where(Link.user_id == user_id, Link.purpose == purpose))
    link = Issued(new_secret(), clock.now() + LIFETIME_SECONDS[purpose])
    connection.run(
        insert(Link),
        digest=digest(link.token),
        purpose=purpose,
        user_id=user_id,
        key_id=key_id,
        expires_at=link.expires_at,
    )
    return link


@transactional
def for_operator(tx: Transaction, purpose: Purpose, user_id: int | None) -> Issued:
    if user_id is not None:
        tx.active_person(user_id)
    return issue(tx, purpose, user_id)


@transactional
def for_service(tx: Transaction, service: callers.Caller, user_id: int) -> Issued:
    user = tx.active_person(user_id)
    callers.require_service(service)
    callers.require_account_control(service, user)
    return issue(tx, "sign-in", user_id, service.key_id)


def find(token: str, reader: Reader = sql) -> Pending:
    query = select(Link.id, Link.purpose, Link.user_id, Link.key_id)
    row = reader.first(query.where(Link.digest == digest(token), Link.expires_at > clock.now()))
    if row is None:
        raise spent()
    return Pending(*row)


def use_up(connection: Connection, link: Pending) -> None:
    if not connection.run(delete(Link).where(Link.id == link.id)):
        raise spent()


def spent() -> Gone:
    return Gone("link-expired", _("This link has expired or has been used. Ask for a new one."))
