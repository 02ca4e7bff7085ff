"""Makes many of a host's new users together, in a fixed number of statements.

It takes only those for whom nothing has to be decided. A role, a refusal or a handle that someone
else has is left to the code that puts one user.
"""

import secrets
from collections.abc import Iterable

from sqlalchemy import select, union_all

from follows.accounts import handles, users
from follows.accounts.handles import Handle
from follows.common import text
from follows.db.models import HeldHandle, User
from follows.db.parameters import TEXTS
from follows.db.records import PERSON, Profile
from follows.errors import Invalid
from follows.provisioning.wanted import Wanted, fitted
from follows.store.transaction import Transaction

_USED = union_all(
    *(
        select(column).where(column.in_(TEXTS))
        for column in (User.handle, User.handle_spelling, HeldHandle.handle)
    )
)


def described(wanted: Wanted) -> users.NewUser:
    return users.checked(
        users.NewUser(
            wanted.name or "",
            wanted.handle,
            wanted.bio or "",
            bool(wanted.private),
            external_id=wanted.external_id,
            portrait_url=wanted.portrait_url,
            kind=wanted.kind or PERSON,
            url=wanted.url or None,
            host_fields=" ".join(sorted(wanted.host_fields_after(set()))),
        )
    )


def create_leading(tx: Transaction, wanted: Iterable[Wanted]) -> list[tuple[Profile, Wanted]]:
    """Makes them in order, up to the first that it cannot take. Each comes back fitted."""
    plain: dict[str, tuple[Wanted, users.NewUser, list[Handle]]] = {}
    for one in wanted:
        if one.external_id in plain or one.role not in (None, "user") or one.suspended:
            break
        try:
            new = described(fit := fitted(one))
        except Invalid:
            break
        plain[one.external_id] = fit, new, _choices(new)
    names = {name for *_, choices in plain.values() for pair in choices for name in pair if name}
    used = set(tx.column(_USED, ids=list(names))) if names else set()
    ready: list[tuple[users.NewUser, Handle | None]] = []
    for _, new, choices in plain.values():
        handle = next((choice for choice in choices if used.isdisjoint(choice)), None)
        if handle is None and new.kind == PERSON:
            break
        used.update(filter(None, handle or ()))
        ready.append((new, handle))
    return list(zip(users.add_many(tx, ready), (fit for fit, *_ in plain.values()), strict=False))


def _choices(new: users.NewUser) -> list[Handle]:
    """The handles that they could have, best first."""
    if new.kind != PERSON:
        return []
    if wish := new.handle:
        spelling = handles.as_spelled(wish)
        plain = handles.normalised(wish) or handles.stem(wish if text.words(wish) else new.name)
        return [Handle(plain, None if spelling == plain else spelling)] if spelling else []
    stem = handles.stem(new.name)
    suffixes = (2, 3, 4, secrets.randbelow(10**4), secrets.randbelow(10**9))
    return [Handle(stem), *(Handle(handles.with_suffix(stem, suffix)) for suffix in suffixes)]
