from sqlalchemy import select

from follows.db.connection import Reader, sql
from follows.db.models import User
from follows.db.records import Profile
from follows.errors import Conflict

_ADMINS = select(User.id).where(User.role == "admin", User.status == "active").limit(2)


def site_has_admin(reader: Reader = sql) -> bool:
    return bool(reader.rows(_ADMINS))


def refuse_if_last_admin(reader: Reader, user: Profile) -> None:
    """The caller holds the site-wide lock, or two admins could remove each other at once."""
    if user.role == "admin" and reader.column(_ADMINS) == [user.id]:
        raise Conflict("last-admin", "This is the last admin. Make someone else an admin first.")
