"""Keeps users in step with a host's: each call says how a user should be, and is safe to repeat."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from more_itertools import chunked
from msgspec import structs
from sqlalchemy import select

from follows.accounts import callers, external_ids, host_fields, roles, users
from follows.accounts.callers import Caller
from follows.accounts.withheld import Withheld
from follows.db import audit, site
from follows.db.connection import Reader, sql
from follows.db.models import User
from follows.db.parameters import TEXTS
from follows.db.records import PERSON, PROFILE_COLUMNS, Profile, Role
from follows.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    Problem,
    Unavailable,
    not_a_person,
    precondition_failed,
)
from follows.graph import editing, requests
from follows.moderation import sanctions
from follows.provisioning import host_handles, newcomers, stand_ins
from follows.provisioning.wanted import Wanted, fitted
from follows.settings import current_settings
from follows.store import jobs, reads
from follows.store.transaction import Transaction, telling_redis_once, transactional

LARGEST = 1000
# Other writers wait for one transaction at most.
IN_ONE_TRANSACTION = 50
_REASON = "As the host app asked."

_KNOWN = select(User.host_fields, *PROFILE_COLUMNS).where(User.external_id.in_(TEXTS))

Outcome = Literal["created", "updated", "unchanged"]


class Done(NamedTuple):
    user: Profile
    outcome: Outcome
    warnings: tuple[str, ...] = ()
    # Accepts the requests that were waiting, if the user went public.
    job: jobs.Progress | None = None
    host_fields: Collection[str] = ()


class Known(NamedTuple):
    user: Profile
    host_fields: Collection[str]


def put(service: Caller, wanted: Wanted) -> Done:
    [result] = put_all(service, [wanted])
    if isinstance(result, Problem):
        raise result
    return result


def describe_if_stand_in(service: Caller, user: Profile, new: users.NewUser) -> Profile:
    """For a call that creates a user and leaves a known one alone. It claims no field."""
    if not user.external_id or stand_ins.MARK not in host_fields.sent(user):
        return user
    fields = {name: getattr(new, name) for name in (*host_fields.ALL, "kind")}
    return put(service, Wanted(user.external_id, **fields, editable=host_fields.ALL)).user


def known(wanted_ids: Sequence[str]) -> dict[str, Known]:
    """Those whom the site has, by their external ids as given. It is one statement."""
    usual = {one: external_ids.as_imported(one) for one in wanted_ids if external_ids.is_valid(one)}
    rows = sql.rows(_KNOWN, ids=[*{*usual, *usual.values()}]) if usual else ()
    stored = [Known(Profile(*row[1:]), host_fields.parsed(row[0])) for row in rows]
    by_id = {one.user.external_id: one for one in stored}
    found = {given: by_id.get(given) or by_id.get(other) for given, other in usual.items()}
    return {given: one for given, one in found.items() if one}


def is_in_step(stored: Known, wanted: Wanted) -> bool:
    """Whether a put of `wanted`, which has been fitted, would change nothing."""
    user, fields = stored.user, set(stored.host_fields)
    return (
        wanted.kind in (None, user.kind)
        and wanted.external_id == user.external_id
        and wanted.host_fields_after(fields) == fields
        and _new_role(user, wanted) is None
        and not _changes_suspension(user, wanted)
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
def _store(tx: Transaction, service: Caller, batch: list[Wanted]) -> list[Done | Problem]:
    if any(one.role for one in batch):
        site.take_turn(tx)
    owners = external_ids.owner_ids([one.external_id for one in batch], tx)
    tx.lock(*owners.values())
    sent = host_fields.sent_by_user(list(owners.values()), tx)
    results: list[Done | Problem] = []
    while rest := batch[len(results) :]:
        new = list(takewhile(lambda one: one.external_id not in owners, rest))
        if len(new) > 1 and (made := newcomers.create_leading(tx, new)):
            for newcomer, one in made:
                owners[one.external_id] = newcomer.id
                sent[newcomer.id] = fields = one.host_fields_after(set())
                results.append(Done(newcomer, "created", one.warnings, host_fields=fields))
            continue
        one = rest[0]
        user = tx.users.get(owners.get(one.external_id, -1))
        try:
            if user is None or user.status == "deleted":
                done = _create(tx, service, fitted(one))
            elif stand_ins.MARK in sent[user.id]:
                done = _replace_stand_in(tx, service, user, fitted(one))
            elif one.only_if_new:
                raise precondition_failed()
            else:
                done = _update(tx, service, user, fitted(one))
        except (Invalid, Forbidden, Conflict) as refusal:
            # Each comes before the item's first write, so the transaction can go on.
            results.append(refusal)
        else:
            owners[one.external_id] = user_id = done.user.id
            fields = one.host_fields_after(sent.get(user_id, set()))
            if fields != sent.get(user_id, fields):
                host_fields.store(tx, user_id, fields)
            sent[user_id] = fields
            results.append(done._replace(host_fields=fields))
    return results


def _create(tx: Transaction, service: Caller, wanted: Wanted) -> Done:
    new = newcomers.described(wanted)
    _require_authority(service, Profile(-1, kind=new.kind, status="active"), wanted)
    wish = wanted.handle
    user = users.add(
        tx, new, host_handles.choose(tx, service, wish, new.name, None) if wish else None
    )
    if wish and not host_handles.is_met(user, wish):
        host_handles.note_wish(tx, user, wish)
    _grant_role(tx, service, user, wanted)
    return Done(user, "created", wanted.warnings)


def _replace_stand_in(tx: Transaction, service: Caller, user: Profile, wanted: Wanted) -> Done:
    """This is the host's first word on them, so all of it counts, as it does for a new user."""
    wanted = wanted._replace(editable=())
    _require_authority(service, structs.replace(user, kind=wanted.kind or PERSON), wanted)
    stand_ins.make_real(tx, user, wanted)
    done = _update(tx, service, user, wanted)
    if user.private:
        stand_ins.turn_follows_into_requests(tx, user)
    return done._replace(outcome="updated")


def _update(tx: Transaction, service: Caller, user: Profile, wanted: Wanted) -> Done:
    if wanted.kind not in (None, user.kind):
        message = (
            f"This id belongs to a {user.kind}, and a kind cannot be changed. "
            "Keep the ids of things apart with a prefix, as in tag:7."
        )
        raise Invalid("kind", "fixed", message)
    if not user.is_person:
        users.refuse_for_a_thing(handle=bool(wanted.handle), private=bool(wanted.private))
    _require_authority(service, user, wanted)
    edit, before, job = _edit(tx, user, wanted), structs.replace(user), None
    if edit != editing.Edit():
        callers.require_account_control(service, user)
    _grant_role(tx, service, user, wanted)
    if user.external_id != wanted.external_id:
        # An import spelled their UUID in another way than the host does.
        tx.edit(user, external_id=wanted.external_id)
    if wish := edit.handle:
        handle = host_handles.choose(tx, service, wish, wanted.name or user.name, user.id)
        users.rename(tx, user, edit.name, handle)
        host_handles.note_wish(tx, user, wish)
    if edit != editing.Edit():
        job = editing.apply(tx, user, edit._replace(handle=None))
    return Done(user, "unchanged" if user == before else "updated", wanted.warnings, job)


def _edit(reader: Reader, user: Profile, wanted: Wanted) -> editing.Edit:
    """What differs from the profile, except what is left to the user or withheld."""
    wish, portrait = wanted.handle, wanted.portrait_url
    has_portrait = portrait == (user.portrait_url or "") and not user.portrait_version
    edit = editing.Edit(
        name=None if wanted.name == user.name else wanted.name,
        handle=None if wish and host_handles.is_met(user, wish) else wish,
        bio=None if wanted.bio == user.bio else wanted.bio,
        private=None if wanted.private == user.private else wanted.private,
        portrait_url=None if has_portrait else portrait,
        url=None if wanted.url == (user.url or "") else wanted.url,
    )._replace(**dict.fromkeys(set(wanted.editable) - host_fields.always_closed(user)))
    if edit == editing.Edit():
        return edit
    held, wish = Withheld(user.id, reader), edit.handle
    return edit._replace(
        name=None if held.matches("name", edit.name) else edit.name,
        handle=wish if wish and host_handles.is_due(reader, user, wish, held) else None,
        bio=None if held.matches("bio", edit.bio) else edit.bio,
        portrait_url=None if held.matches("portrait", portrait) else edit.portrait_url,
    )


def _new_role(user: Profile, wanted: Wanted) -> Role | None:
    """None if the role stays. A suspended user can lose a role, but cannot gain one."""
    may_change = user.active or wanted.role == "user"
    return wanted.role if may_change and wanted.role != user.role else None


def _changes_suspension(user: Profile, wanted: Wanted) -> bool:
    """A moderator's suspension is not the host's to lift."""
    if wanted.suspended:
        return user.active
    return wanted.suspended is not None and user.suspended_by == "service"


def _require_authority(service: Caller, user: Profile, wanted: Wanted) -> None:
    """Checks the role and the suspension first, so that a refusal of either stores nothing."""
    if wanted.role not in (None, user.role):
        callers.require_scope(service, "staff")
        if not user.is_person:
            raise not_a_person()
    if wanted.suspended and user.active:
        callers.require_authority_over(
            service, structs.replace(user, role=wanted.role or user.role)
        )


def _grant_role(tx: Transaction, service: Caller, user: Profile, wanted: Wanted) -> None:
    if role := _new_role(user, wanted):
        settings = current_settings()
        author = service.author if service.key_id else audit.Author(None, "host app")
        # A host that owns the accounts can always name another admin, so the last one may go.
        roles.grant(tx, author, user, role, "", keep_an_admin=not settings.sign_in_url)


def _finish(service: Caller, wanted: Wanted, done: Done) -> Done | Problem:
    """Does what moves follows, which takes transactions of its own."""
    user_id = done.user.id
    jobs.finish_if_small(requests.ACCEPT_ALL, done.job)
    # It is read again, since an earlier item of the same batch may have been about this user.
    if wanted.suspended is None or not _changes_suspension(_stored(user_id), wanted):
        return done
    try:
        if not sanctions.set_by_service(service, user_id, wanted.suspended, _REASON):
            return done
    except (Forbidden, NotFound) as refusal:
        return refusal
    if _new_role(_stored(user_id), wanted):
        # The role had to wait until the suspension was lifted.
        _store(service, [Wanted(wanted.external_id, role=wanted.role)])
    outcome = "updated" if done.outcome == "unchanged" else done.outcome
    return done._replace(user=_stored(user_id), outcome=outcome, job=None)


def _stored(user_id: int) -> Profile:
    return reads.stored_profiles([user_id])[user_id]
