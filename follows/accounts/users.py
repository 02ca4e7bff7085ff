"""Making and renaming users."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import delete, insert

from follows.accounts import external_ids, handles, portraits, typed_text
from follows.accounts.handles import Handle
from follows.common import text
from follows.db.models import SearchTerm, User
from follows.db.parameters import number
from follows.db.portable import count_on_from
from follows.db.records import LARGEST_CHOSEN_ID, PERSON, Profile, Role
from follows.errors import Invalid
from follows.store.transaction import Transaction, transactional

LONGEST_NAME = 100
LONGEST_BIO = 300
LONGEST_URL = 2000
KIND = "[a-z][a-z0-9_-]{0,31}"
KIND_IN_WORDS = "a word such as topic, of up to 32 small letters, digits, _ and -"

_INSERT_USER = insert(User)
_INSERT_TERM = insert(SearchTerm)
_DELETE_TERMS = delete(SearchTerm).where(SearchTerm.user_id == number("user"))


@dataclass(frozen=True)
class NewUser:
    name: str
    handle: str | None = None
    bio: str = ""
    private: bool = False
    hide_lists: bool = False
    id: int | None = None
    external_id: str | None = None
    role: Role = "user"
    password_hash: str | None = None
    recovery_digest: str | None = None
    portrait_url: str | None = None
    kind: str = PERSON
    unlisted: bool = False
    url: str | None = None
    host_fields: str | None = None


@transactional
def find_or_create(tx: Transaction, new: NewUser) -> tuple[Profile, bool]:
    """The user, and whether they are new. Only an external id can find one."""
    if known := _known(tx, new):
        return known, False
    try:
        return add(tx, new), True
    except Invalid:
        # The handle or the id may have been taken just now, by the same call made twice.
        if known := _known(tx, new):
            return known, False
        raise


def checked(new: NewUser) -> NewUser:
    """With its text as it is stored. It refuses all that can be judged without the database."""
    name = typed_text.required_line("name", new.name, LONGEST_NAME)
    if new.external_id is not None:
        external_ids.require_valid(new.external_id)
    if not re.fullmatch(KIND, new.kind):
        raise Invalid("kind", "invalid", f"A kind is {KIND_IN_WORDS}.")
    if new.kind != PERSON:
        refuse_for_a_thing(handle=new.handle is not None, private=new.private)
    return replace(
        new,
        name=name,
        bio=typed_text.paragraphs("bio", new.bio, LONGEST_BIO),
        portrait_url=portraits.checked_url(new.portrait_url or ""),
    )


def add(tx: Transaction, new: NewUser, handle: Handle | None = None) -> Profile:
    """`handle` is one that is known to be free, and takes the place of `new.handle`."""
    new = checked(new)
    if handle is None and new.kind == PERSON:
        typed = new.handle
        handle = Handle(
            handles.derived(tx, new.name) if typed is None else handles.requested(tx, typed)
        )
    columns = _columns(tx, new, handle)
    if new.id is None:
        user_id = tx.insert(_INSERT_USER, **columns)
    else:
        user_id = _free_id(tx, new.id)
        count_on_from(tx, User, user_id)
        tx.run(_INSERT_USER, id=user_id, **columns)
    if new.external_id is not None:
        external_ids.take_from_deleted(tx, new.external_id)
    _index(tx, user_id, new.name, columns["handle"])
    tx.record("user.created", user_id)
    return tx.user(user_id)


def add_many(tx: Transaction, news: Sequence[tuple[NewUser, Handle | None]]) -> list[Profile]:
    """Like `add`, for checked users who each have a new external id and a free handle."""
    if not news:
        return []
    rows = [_columns(tx, new, handle) for new, handle in news]
    tx.run_many(_INSERT_USER, rows)
    owners = external_ids.owner_ids([row["external_id"] for row in rows], tx)
    for external_id in external_ids.of_deleted(list(owners), tx):
        external_ids.take_from_deleted(tx, external_id)
    tx.lock(*owners.values())
    terms = []
    for row in rows:
        terms += _terms(user_id := owners[row["external_id"]], row["name"], row["handle"])
        tx.record("user.created", user_id)
    tx.run_many(_INSERT_TERM, terms)
    return [tx.users[owners[row["external_id"]]] for row in rows]


def rename(
    tx: Transaction,
    user: Profile,
    name: str | None,
    handle: Handle | str | None,
    *,
    cleared: bool = False,
) -> None:
    """None leaves that part as it is. A handle given as text is checked, as someone typed it.

    `cleared` says that a moderator took the old handle away, so that the user cannot take it back.
    """
    name = user.name if name is None else typed_text.required_line("name", name, LONGEST_NAME)
    if not user.is_person:
        refuse_for_a_thing(handle=handle is not None)
    if isinstance(handle, str):
        stays = handle == user.handle and not cleared
        handle = None if stays else Handle(handles.requested(tx, handle, user.id))
    if name == user.name and handle is None:
        return
    old = handles.stored(tx, user.id)
    if name == user.name and handle == old:
        return
    plain, spelling = handle or old or (None, None)
    if old and old.plain != plain:
        handles.hold(tx, old.plain, user.id, cleared=cleared)
    tx.edit(user, name=name, handle=plain, handle_spelling=spelling)
    user.handle = spelling or plain
    tx.run(_DELETE_TERMS, user=user.id)
    _index(tx, user.id, name, plain)


def refuse_for_a_thing(*, handle: bool = False, private: bool = False) -> None:
    if handle:
        raise Invalid("handle", "not-a-person", "Only a person has a handle.")
    if private:
        raise Invalid("private", "not-a-person", "Only a person can be private.")


def _known(tx: Transaction, new: NewUser) -> Profile | None:
    owners = external_ids.owner_ids([new.external_id or ""], tx)
    return tx.user(*owners.values()) if owners else None


def _free_id(tx: Transaction, user_id: int) -> int:
    if not 1 <= user_id <= LARGEST_CHOSEN_ID:
        raise Invalid("id", "invalid", f"An id is a whole number from 1 to {LARGEST_CHOSEN_ID}.")
    tx.lock(user_id)
    if user_id in tx.users:
        raise Invalid("id", "taken", "That id is taken.")
    return user_id


def _columns(tx: Transaction, new: NewUser, handle: Handle | None) -> dict[str, Any]:
    plain, spelling = handle or (None, None)
    columns = vars(new) | {"handle": plain, "handle_spelling": spelling, "created_at": tx.now}
    del columns["id"]
    return columns


def _index(tx: Transaction, user_id: int, name: str, handle: str | None) -> None:
    tx.run_many(_INSERT_TERM, _terms(user_id, name, handle))


def _terms(user_id: int, name: str, handle: str | None) -> list[dict[str, Any]]:
    return [{"term": term, "user_id": user_id} for term in sorted(text.search_terms(name, handle))]
