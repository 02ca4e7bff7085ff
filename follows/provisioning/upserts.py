"""Keeps users in step with a host's: each call says how a user should be, and is safe to repeat."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from more_itertools import chunked
from msgspec import structs

from follows.accounts import callers, handles, typed_text, users, withheld
from follows.accounts.callers import Caller
from follows.common import text
from follows.db.connection import Reader, sql
from follows.db.records import PERSON, Profile
from follows.errors import Forbidden, Invalid, NotFound, Problem, Unavailable
from follows.graph import editing, requests
from follows.moderation import sanctions
from follows.store import jobs, reads
from follows.store.transaction import Transaction, telling_redis_once, transactional

LARGEST = 1000
# Other writers wait for one transaction at most.
IN_ONE_TRANSACTION = 50
_REASON = "As the host app asked."

Outcome = Literal["created", "updated", "unchanged"]


class Wanted(NamedTuple):
    """None leaves a field as it is, and the empty `portrait_url` removes the portrait."""

    external_id: str
    name: str | None = None
    handle: str | None = None
    bio: str | None = None
    portrait_url: str | None = None
    private: bool | None = None
    suspended: bool | None = None
    kind: str | None = None


class Done(NamedTuple):
    user: Profile
    outcome: Outcome
    job: jobs.Progress | None = None


def put(service: Caller, wanted: Wanted) -> Done:
    [result] = put_all(service, [wanted])
    if isinstance(result, Problem):
        raise result
    return result


def is_in_step(user: Profile, wanted: Wanted) -> bool:
    """Whether `put` would change nothing. It takes no lock."""
    suspension_stays = wanted.suspended is None or user.suspended_by != (
        None if wanted.suspended else "service"
    )
    return (
        suspension_stays
        and wanted.kind in (None, user.kind)
        and _edit(sql, user, wanted) == editing.Edit()
    )


@telling_redis_once()
def put_all(service: Caller, wanted: Sequence[Wanted]) -> list[Done | Problem]:
    """What became of each, in order. One refusal does not stop the rest."""
    results: list[Done | Problem] = []
    try:
        for some in chunked(wanted, IN_ONE_TRANSACTION):
            for one, done in zip(some, _store(service, some), strict=True):
                results.append(done if isinstance(done, Problem) else _finish(service, one, done))
    except Unavailable as outage:
        results += [outage] * (len(wanted) - len(results))
    return results


@transactional
def _store(tx: Transaction, service: Caller, wanted: list[Wanted]) -> list[Done | Problem]:
    known = users.ids_by_external_id([one.external_id for one in wanted], tx)
    tx.lock(*known.values())
    results: list[Done | Problem] = []
    for one in wanted:
        user = tx.users.get(known.get(one.external_id, -1))
        try:
            exists = user is not None and user.status != "deleted"
            done = _update(tx, service, user, one) if user and exists else _create(tx, one)
        except (Invalid, Forbidden) as refusal:
            # Both refuse before their first write, so the transaction can go on.
            results.append(refusal)
        else:
            known[one.external_id] = done.user.id
            results.append(done)
    return results


def _create(tx: Transaction, wanted: Wanted) -> Done:
    name, wish = wanted.name or "", wanted.handle or None
    handle = None if wish is None else handles.wished(tx, wish, name)
    new = users.NewUser(
        name,
        handle,
        wanted.bio or "",
        bool(wanted.private),
        external_id=wanted.external_id,
        portrait_url=wanted.portrait_url,
        kind=wanted.kind or PERSON,
    )
    user = users.add(tx, new)
    if wish is not None and handle != handles.normalised(wish):
        withheld.keep(tx, user.id, "wish", wish)
    return Done(user, "created")


def _update(tx: Transaction, service: Caller, user: Profile, wanted: Wanted) -> Done:
    if wanted.kind not in (None, user.kind):
        raise Invalid("kind", "fixed", f"The kind is {user.kind}, and cannot be changed.")
    edit = _edit(tx, user, wanted)
    if edit == editing.Edit():
        return Done(user, "unchanged")
    callers.require_account_control(service, user)
    wish, before = edit.handle, structs.replace(user)
    handle = None if wish is None else handles.wished(tx, wish, user.name, user.id)
    job = editing.apply(tx, user, edit._replace(handle=handle))
    if wish is not None:
        withheld.keep(tx, user.id, "wish", None if handle == handles.normalised(wish) else wish)
    return Done(user, "unchanged" if user == before else "updated", job)


def _edit(reader: Reader, user: Profile, wanted: Wanted) -> editing.Edit:
    """What differs from the profile, without what is withheld."""
    name = wanted.name and text.one_line(wanted.name)
    bio = wanted.bio and typed_text.paragraphs("bio", wanted.bio, users.LONGEST_BIO)
    wish, url = wanted.handle or None, wanted.portrait_url
    handle = wish and handles.normalised(wish)
    has_url = url == (user.portrait_url or "") and not user.portrait_version
    edit = editing.Edit(
        name=None if name == user.name else name,
        handle=None if handle and handle == user.handle else wish,
        bio=None if bio == user.bio else bio,
        private=None if wanted.private == user.private else wanted.private,
        portrait_url=None if has_url else url,
    )
    if edit == editing.Edit():
        return edit
    held = withheld.among(
        reader, user.id, {"name": name, "bio": bio, "portrait": url, "handle": handle, "wish": wish}
    )
    fields = ({"portrait": "portrait_url", "wish": "handle"}.get(part, part) for part in held)
    return edit._replace(**dict.fromkeys(fields))


def _finish(service: Caller, wanted: Wanted, done: Done) -> Done | Problem:
    """What moves follows, and so takes transactions of its own."""
    user, outcome, job = done
    jobs.finish_if_small(requests.ACCEPT_ALL, job)
    # Read again, since an earlier item of the same batch may have been about this user.
    if wanted.suspended is None or wanted.suspended != _now(user).active:
        return done
    try:
        if not sanctions.set_by_service(service, user.id, wanted.suspended, _REASON):
            return done
    except (Forbidden, NotFound) as refusal:
        return refusal
    return Done(_now(user), "updated" if outcome == "unchanged" else outcome)


def _now(user: Profile) -> Profile:
    return reads.stored_profiles([user.id])[user.id]
