"""Stand-ins for people whom a host has named in a write by their id alone, and never described.

A follow or a block of them must hold at once. Until the host puts them, they have no name of their
own, and are left out of the directory and of suggestions.
"""

import secrets

from sqlalchemy import select, union_all

from follows.accounts import external_ids, handles, host_fields, users
from follows.accounts.handles import Handle
from follows.db.models import ArchivedFollow, Follow
from follows.db.parameters import number
from follows.db.records import PERSON, Profile
from follows.errors import no_such_user
from follows.graph import edges, requests, ties
from follows.provisioning.wanted import Wanted
from follows.store.transaction import Transaction, transactional

NAME = "User"
# It is stored in place of the fields that the host has sent.
MARK = "stand-in"

_FOLLOWERS = union_all(
    *(
        select(table.follower_id).where(table.followee_id == number("user"))
        for table in (Follow, ArchivedFollow)
    )
)


@transactional
def find_or_create(tx: Transaction, external_id: str) -> Profile:
    """Only a put brings back someone who was deleted."""
    if owners := external_ids.owner_ids([external_id], tx):
        return tx.user(owners[external_id])
    if not external_ids.is_valid(external_id) or external_ids.of_deleted([external_id], tx):
        raise no_such_user()
    new = users.NewUser(NAME, external_id=external_id, unlisted=True)
    user = users.add(tx, new, Handle(handles.derived(tx, f"user_{secrets.token_hex(4)}")))
    host_fields.store(tx, user.id, [MARK])
    return user


def make_real(tx: Transaction, user: Profile, wanted: Wanted) -> None:
    """Gives a locked stand-in the kind and the handle that a new user would have had."""
    name, kind = wanted.name or NAME, wanted.kind or PERSON
    if kind == PERSON:
        tx.edit(user, unlisted=False)
        if not wanted.handle:
            users.rename(tx, user, name, Handle(handles.derived(tx, name)))
    elif not user.following_count:
        users.checked(users.NewUser(name, wanted.handle, private=bool(wanted.private), kind=kind))
        tx.edit(user, unlisted=False, kind=kind, handle=None)


def turn_follows_into_requests(tx: Transaction, user: Profile) -> None:
    """For a locked stand-in who turns out to be private, and so has accepted nobody."""
    follower_ids = tx.column(_FOLLOWERS, user=user.id)
    tx.lock(*follower_ids)
    for follower in (tx.users[follower_id] for follower_id in follower_ids):
        notify = ties.between(follower.id, user.id, tx).notify
        if edges.end(tx, follower.id, user.id, "removed") and follower.status != "deleted":
            requests.create(tx, follower, user, notify)
