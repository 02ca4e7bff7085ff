"""The one row that belongs to the site as a whole."""

from sqlalchemy import select, update

from follows.db.connection import Connection, Reader, sql
from follows.db.models import SiteState

_TAKE_TURN = update(SiteState).values(turns=SiteState.turns + 1)


def secret_key() -> str:
    return str(sql.scalar(select(SiteState.secret_key)))


def sign_ups_open(reader: Reader = sql) -> bool:
    return bool(reader.scalar(select(SiteState.sign_ups_open)))


def set_sign_ups_open(connection: Connection, is_open: bool) -> None:
    connection.run(update(SiteState).values(sign_ups_open=is_open))


def take_turn(connection: Connection) -> None:
    """A site-wide lock, to take before any user's. It writes, as Galera only certifies writes."""
    connection.run(_TAKE_TURN)
