"""Finding and putting a host's people and things. All of this runs inside the site's context."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from more_itertools import chunked
from msgspec import UNSET

from follows.accounts import scopes
from follows.accounts.callers import Caller
from follows.accounts.users import LONGEST_NAME
from follows.common import text
from follows.common.logs import log
from follows.db.records import PERSON, Profile
from follows.errors import NotFound, Problem, Refused
from follows.graph import deletion
from follows.hosting.ids import text_of
from follows.hosting.records import Person, Thing, Who
from follows.provisioning import stand_ins, upserts
from follows.provisioning.upserts import Known
from follows.provisioning.wanted import Wanted, fitted

# How many ids go into one statement.
AT_ONCE = 1000

HOST = Caller(
    service=True,
    key_name="of the host app",
    allowed=scopes.needs_met_by((*scopes.DEFAULT, "staff")),
)


@dataclass
class Seen:
    # None for someone whom Follows has not met.
    stored: Known | None
    # The description that they are known to match.
    put_as: Person | Thing | None = None


# What has been read, by external id.
Found = dict[str, Seen]


def find_all(whos: Sequence[Who], found: Found | None = None) -> dict[str, Profile]:
    """Those who are there, by their ids as text. Each who is described is put first.

    Only what has changed is written. Whoever is in `found` is not read, and the rest are added to
    it. A refusal of one is raised after the others have been put.
    """
    found = {} if found is None else found
    ids = [text_of(who) for who in whos]
    _read([one for one in dict.fromkeys(ids) if one not in found], found)
    refusals: list[Problem] = []
    changes: list[tuple[Person | Thing, Wanted]] = []
    changing = set()
    for external_id, who in zip(ids, whos, strict=True):
        seen = found[external_id]
        if not isinstance(who, Person | Thing) or who == seen.put_as:
            continue
        try:
            wanted = _wanted(who)
        except Refused as refusal:
            refusals.append(refusal)
            continue
        seen.put_as = who
        if external_id in changing or not (seen.stored and upserts.is_in_step(seen.stored, wanted)):
            changing.add(external_id)
            changes.append((who, wanted))
    if changes:
        refusals += _store(changes, found)
        _read([one for one in dict.fromkeys(ids) if one not in found], found)
    if refusals:
        raise refusals[0]
    return {one: stored.user for one in ids if (stored := found[one].stored)}


def find(who: Who) -> Profile | None:
    return find_all([who]).get(text_of(who))


def put(who: Person | Thing) -> Profile:
    return find_all([who])[text_of(who)]


def delete(who: Who) -> bool:
    user = find(text_of(who))
    return user is not None and delete_user(user)


def delete_user(user: Profile) -> bool:
    if user.role != "user" and user.external_id:
        # A service cannot delete a moderator or an admin.
        upserts.put_all(HOST, [Wanted(user.external_id, role="user")])
    try:
        deletion.delete_account(HOST, user.id)
    except NotFound:
        # Another call has deleted them meanwhile.
        return False
    return True


def _read(external_ids: list[str], found: Found) -> None:
    for some in chunked(external_ids, AT_ONCE):
        stored = upserts.known(some)
        found.update((one, Seen(stored.get(one))) for one in some)


def _store(changes: list[tuple[Person | Thing, Wanted]], found: Found) -> list[Problem]:
    for _, wanted in changes:
        found.pop(wanted.external_id, None)
    results = upserts.put_all(HOST, [wanted for _, wanted in changes])
    refusals: list[Problem] = []
    for (who, wanted), result in zip(changes, results, strict=True):
        if isinstance(result, Refused):
            refusals.append(result)
        elif isinstance(result, Problem):
            raise result
        else:
            found[wanted.external_id] = Seen(Known(result.user, result.host_fields), who)
    if any(wanted.suspended is not None or wanted.private is False for _, wanted in changes):
        # A suspension moves others' counts, and so does going public.
        found.clear()
    return refusals


def _wanted(who: Person | Thing) -> Wanted:
    """Values are made text here, since a host may pass lazy translations or a template's values."""
    name = text.one_line("" if who.name is None else str(who.name))
    is_nameless = text.is_blank(text.cut(name, LONGEST_NAME))
    wanted = Wanted(
        text_of(who),
        name=stand_ins.NAME if is_nameless else name,
        bio=None if who.bio is None else str(who.bio),
        portrait_url=None if who.portrait_url is UNSET else str(who.portrait_url or ""),
        url=None if who.url is UNSET else str(who.url or ""),
        editable=who.editable,
        warnings=('The name is blank, so "User" is shown.',) if is_nameless else (),
    )
    if isinstance(who, Thing):
        wanted = wanted._replace(kind=str(who.kind))
    else:
        wanted = wanted._replace(
            kind=PERSON,
            handle=None if who.handle is None else str(who.handle),
            private=None if who.private is None else bool(who.private),
            suspended=None if who.suspended is None else bool(who.suspended),
            # A service cannot suspend a moderator or an admin.
            role="user" if who.suspended else who.role,
        )
    wanted = fitted(wanted)
    for warning in wanted.warnings:
        _warn_once(wanted.external_id, warning)
    return wanted


@lru_cache(10_000)
def _warn_once(external_id: str, warning: str) -> None:
    """The cache keeps a process from repeating it on every page that shows this user."""
    log.warning("The host's user %r: %s", external_id, warning)
