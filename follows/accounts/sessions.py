"""Sessions of signed-in browsers. Only the digest of a cookie is stored."""

from sqlalchemy import bindparam, delete, func, insert, select
from sqlalchemy.orm import aliased

from follows.accounts.callers import Caller
from follows.accounts.tokens import digest, new_secret
from follows.common import clock
from follows.db import planner
from follows.db.connection import Connection, sql, write, write_one
from follows.db.models import ApiKey, Link, Notice, Session, User
from follows.db.parameters import number
from follows.db.records import PROFILE_COLUMNS, Profile
from follows.db.shown_notices import IS_SHOWN
from follows.settings import current_settings

LIFETIME_SECONDS = 30 * clock.DAY
# Where a host owns the accounts, it must confirm this often that its own login lasts.
HANDED_OVER_SECONDS = clock.HOUR
MOST_UNREAD_COUNTED = 100

_Actor = aliased(User, name="actor")
_UNREAD = (
    select(Notice.id)
    .join(_Actor, _Actor.id == Notice.actor_id)
    .where(planner.owned_by(Notice.user_id, number("user")), Notice.id > number("seen"))
    .where(IS_SHOWN, ~Notice.answered, planner.usually(_Actor.status == "active"))
    .order_by(Notice.user_id, Notice.id)
    .limit(MOST_UNREAD_COUNTED)
    .subquery()
)
_COUNT_UNREAD = select(func.count()).select_from(_UNREAD)
_LAST_SEEN = select(User.last_seen_notice_id).where(User.id == number("user"))
_HAS_NEWS = (
    select(Notice.id)
    .where(Notice.user_id == User.id, Notice.id > User.last_seen_notice_id)
    .exists()
)
_FIND = (
    select(Session.id, Session.key_id, _HAS_NEWS, User.last_seen_notice_id, *PROFILE_COLUMNS)
    .join(User, User.id == Session.user_id)
    .where(Session.digest == bindparam("given"), Session.expires_at > number("now"))
)


def begin(connection: Connection, user_id: int, key_id: int | None = None) -> str:
    """Returns the cookie's value."""
    token = new_secret()
    seconds = HANDED_OVER_SECONDS if current_settings().sign_in_url else LIFETIME_SECONDS
    connection.run(
        insert(Session),
        digest=_digest(token),
        user_id=user_id,
        key_id=key_id,
        expires_at=clock.now() + seconds,
    )
    return token


def caller_for(token: str) -> Caller | None:
    return find(_digest(token))


def find(token_digest: str) -> Caller | None:
    row = sql.first(_FIND, given=token_digest, now=clock.now())
    if row is None:
        return None
    session_id, key_id, has_news, seen, *columns = row
    user = Profile(*columns)
    if not user.active:
        return None
    unread = sql.scalar(_COUNT_UNREAD, user=user.id, seen=seen) if has_news else 0
    return Caller(user, key_id=key_id, session_id=session_id, unread_notices=unread)


def count_unread(user_id: int) -> int:
    """Counts again, since `Caller.unread_notices` was read before the request's writes."""
    seen = sql.scalar(_LAST_SEEN, user=user_id)
    return int(sql.scalar(_COUNT_UNREAD, user=user_id, seen=seen))


def end(token: str) -> None:
    write_one(delete(Session).where(Session.digest == _digest(token)))


def end_everywhere(user_id: int) -> None:
    write(lambda connection: end_all(connection, [user_id]))


def end_all(connection: Connection, user_ids: list[int], keep: int | None = None) -> None:
    """It also ends their tokens, and their unused links, which would begin new sessions."""
    connection.run(delete(Session).where(Session.user_id.in_(user_ids), Session.id != (keep or 0)))
    connection.run(delete(Link).where(Link.user_id.in_(user_ids)))


def end_all_and_revoke_keys(connection: Connection, user_id: int) -> None:
    end_all(connection, [user_id])
    connection.run(delete(ApiKey).where(ApiKey.user_id == user_id))


def _digest(token: str) -> str:
    """Once a host owns the accounts, no long session that began before can be found."""
    return digest(f"handed over {token}" if current_settings().sign_in_url else token)
