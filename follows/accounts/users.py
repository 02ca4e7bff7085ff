"""Making, finding and renaming users."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from more_itertools import chunked
from sqlalchemy import delete, insert, select, union_all

from follows.accounts import handles, portraits, typed_text
from follows.common import text
from follows.db.connection import Reader, sql
from follows.db.models import HeldHandle, SearchTerm, User
from follows.db.parameters import IDS, TEXTS, number
from follows.db.portable import count_on_from
from follows.db.records import LARGEST_CHOSEN_ID, PERSON, Profile, Role
from follows.errors import Invalid
from follows.store.transaction import Transaction, transactional

LONGEST_NAME = 100
LONGEST_BIO = 300
LONGEST_EXTERNAL_ID = 255
KIND = "[a-z][a-z0-9_-]{0,31}"
KIND_IN_WORDS = "a word such as topic, of up to 32 small letters, digits, _ and -"

_INSERT_USER = insert(User)
_INSERT_TERM = insert(SearchTerm)
_DELETE_TERMS = delete(SearchTerm).where(SearchTerm.user_id == number("user"))
_OWNERS = select(User.handle, User.id).where(User.handle.in_(TEXTS))
_BY_EXTERNAL_ID = select(User.external_id, User.id).where(User.external_id.in_(TEXTS))
_EXTERNAL_IDS = union_all(
    select(HeldHandle.user_id, HeldHandle.external_id).where(HeldHandle.user_id.in_(IDS)),
    select(User.id, User.external_id).where(User.id.in_(IDS)),
)
# SQLite takes time by the square of the number of named parameters.
_IDS_AT_ONCE = 256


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


@transactional
def find_or_create(tx: Transaction, new: NewUser) -> tuple[Profile, bool]:
    """The user, and whether they are new. Only an external id can find one."""
    if new.external_id is not None and (known := ids_by_external_id([new.external_id], tx)):
        return tx.user(known[new.external_id]), False
    return add(tx, new), True


def add(tx: Transaction, new: NewUser) -> Profile:
    name = typed_text.required_line("name", new.name, LONGEST_NAME)
    if new.external_id is not None and not is_external_id(new.external_id):
        message = (
            f"An external id has 1 to {LONGEST_EXTERNAL_ID} printable characters, "
            "with no space at either end."
        )
        raise Invalid("external_id", "invalid", message)
    if not re.fullmatch(KIND, new.kind):
        raise Invalid("kind", "invalid", f"A kind is {KIND_IN_WORDS}.")
    handle = None
    if new.kind != PERSON:
        refuse_for_a_thing(handle=new.handle is not None, private=new.private)
    elif new.handle is None:
        handle = handles.derived(tx, name)
    else:
        handle = handles.requested(tx, new.handle)
    columns = asdict(new) | {
        "name": name,
        "handle": handle,
        "bio": typed_text.paragraphs("bio", new.bio, LONGEST_BIO),
        "portrait_url": portraits.checked_url(new.portrait_url or ""),
        "created_at": tx.now,
    }
    if new.id is None:
        del columns["id"]
        user_id = tx.insert(_INSERT_USER, **columns)
    else:
        user_id = _free_id(tx, new.id)
        count_on_from(tx, User, user_id)
        tx.run(_INSERT_USER, **columns)
    _index(tx, user_id, name, handle)
    tx.record("user.created", user_id)
    return tx.user(user_id)


def rename(tx: Transaction, user: Profile, name: str | None, handle: str | None) -> None:
    """None leaves that part as it is."""
    new_name = user.name if name is None else typed_text.required_line("name", name, LONGEST_NAME)
    old_handle = user.handle
    if not user.is_person:
        refuse_for_a_thing(handle=handle is not None)
    new_handle = old_handle if handle is None else handles.requested(tx, handle, user.id)
    if (new_name, new_handle) == (user.name, old_handle):
        return
    if old_handle and new_handle != old_handle:
        handles.hold(tx, old_handle, user.id)
    tx.edit(user, name=new_name, handle=new_handle)
    tx.run(_DELETE_TERMS, user=user.id)
    _index(tx, user.id, new_name, new_handle)


def refuse_for_a_thing(*, handle: bool = False, private: bool = False) -> None:
    if handle:
        raise Invalid("handle", "not-a-person", "Only a person has a handle.")
    if private:
        raise Invalid("private", "not-a-person", "Only a person can be private.")


def is_external_id(value: str) -> bool:
    return 0 < len(value) <= LONGEST_EXTERNAL_ID and value.isprintable() and value == value.strip()


def ids_by_external_id(values: Sequence[str], reader: Reader = sql) -> dict[str, int]:
    possible = [value for value in values if is_external_id(value)]
    return reader.mapping(_BY_EXTERNAL_ID, ids=possible) if possible else {}


def ids_by_handle(typed: Sequence[str]) -> dict[str, int]:
    """By each handle as it was given."""
    wanted = {one: handle for one in typed if (handle := handles.normalised(one))}
    owners = sql.mapping(_OWNERS, ids=list(wanted.values())) if wanted else {}
    return {one: owners[handle] for one, handle in wanted.items() if handle in owners}


def external_ids(user_ids: list[int]) -> dict[int, str]:
    """Of those who have one. A deleted user's is known for as long as their events are."""
    return {
        user_id: value
        for ids in chunked(user_ids, _IDS_AT_ONCE)
        for user_id, value in sql.rows(_EXTERNAL_IDS, ids=ids)
        if value is not None
    }


def _free_id(tx: Transaction, user_id: int) -> int:
    if not 1 <= user_id <= LARGEST_CHOSEN_ID:
        raise Invalid("id", "invalid", f"An id is a whole number from 1 to {LARGEST_CHOSEN_ID}.")
    tx.lock(user_id)
    if user_id in tx.users:
        raise Invalid("id", "taken", "That id is taken.")
    return user_id


def _index(tx: Transaction, user_id: int, name: str, handle: str | None) -> None:
    terms = sorted(text.search_terms(name, handle))
    tx.run_many(_INSERT_TERM, [{"term": term, "user_id": user_id} for term in terms])
