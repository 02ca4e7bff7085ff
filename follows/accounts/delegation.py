"""A service acts as one of its users, either for one call or by a token that it hands out."""

from typing import NamedTuple

from msgspec import structs
from sqlalchemy import insert

from follows.accounts import callers, scopes, sessions
from follows.accounts.callers import Caller
from follows.accounts.tokens import digest, new_secret
from follows.common import clock
from follows.db.models import Session
from follows.errors import not_a_person
from follows.store import reads
from follows.store.transaction import Transaction, transactional

TOKEN_PREFIX = "ft_"
SHORTEST_SECONDS = clock.MINUTE
LONGEST_SECONDS = clock.DAY


class Token(NamedTuple):
    secret: str
    expires_at: int


def act_as(service: Caller, user_id: int) -> Caller:
    callers.require_service(service)
    callers.require_scope(service, "read")
    if not (user := reads.active_profile(user_id)).is_person:
        raise not_a_person()
    acting = callers.delegated(user, service.key_id, service.allowed)
    return structs.replace(acting, external_ids_only=service.external_ids_only)


@transactional
def make_token(tx: Transaction, service: Caller, user_id: int, seconds: int) -> Token:
    callers.require_service(service)
    # A token may change relationships, so its maker must be allowed to.
    callers.require_scope(service, "graph")
    tx.active_person(user_id)
    token = Token(new_secret(TOKEN_PREFIX), tx.now + seconds)
    tx.run(
        insert(Session),
        digest=_digest(token.secret),
        user_id=user_id,
        key_id=service.key_id,
        expires_at=token.expires_at,
    )
    return token


def token_holder(secret: str) -> Caller | None:
    found = sessions.find(_digest(secret))
    return (
        callers.delegated(found.user, found.key_id, scopes.OF_A_TOKEN)
        if found and found.user
        else None
    )


def _digest(secret: str) -> str:
    """No cookie's digest starts with this letter, so a token can never pass for a session."""
    return "t" + digest(secret)[1:]
