"""Finding people by the start of any word of their name or handle, or by their address."""

import re
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, and_, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, aliased

from follows.accounts import handles, spelling
from follows.common import text
from follows.db.connection import sql
from follows.db.models import SearchTerm, User
from follows.db.parameters import IDS
from follows.db.planner import found, is_active, unindexed
from follows.db.records import LARGEST_ID, PROFILE_COLUMNS, Profile
from follows.store import reads
from follows.store.heavy import HeavyWork

MOST_WORDS = 5
# A search ranks this many index matches, and as many of the most followed accounts.
CANDIDATES = 300
# Up to this many matches, a filter is a list of ids. Past it, they are dense enough to scan for.
FEW_MATCHES = 2000
LONGEST_ADDRESS = 300
# A word of up to this many letters matches the start of any term, so the hints alone decide.
SHORT_WORD = 2
# Moderators' searches skip this queue, so that they can still find who is flooding it.
SEARCHES = HeavyWork(at_once=2, in_line=6)

Order = Literal["popular", "newest", "oldest"]
Position = tuple[int, int]
Condition = ColumnElement[bool]
# One way to read a query: words that a user must all have, the longest first.
Reading = tuple[str, ...]

_ADDRESS = re.compile(
    r"@?(?P<handle>[\w.-]+)@[\w.:-]+"
    r"|(?:https?://)?[\w.:\[\]-]*(?:/[^\s?#]*?)??/"
    r"(?:users/(?P<id>[0-9]{1,18})(?![^/?#])|(?:@|users/|profile/|u/)"
    # Bluesky puts the name of a server after a dot.
    r"(?P<in_path>(?<=profile/)[\w-]+|[\w.-]+))\S*"
    r"|https?://[^\s/]+/(?P<whole_path>[\w.-]+)/?(?:[?#]\S*)?"
)


class Matches(NamedTuple):
    users: list[Profile]
    # Whether there may be others, which were not ranked.
    more: bool = False


@SEARCHES.turn()
def people(query: str, *conditions: Condition) -> Matches:
    """The user whom the query names exactly comes first, then matches that meet the conditions."""
    readings, exact = words_of(query), named(query)
    wanted = (is_active(), *conditions)
    listed = found(select(User.id).where(User.id == SearchTerm.user_id, *wanted))
    ids, more = _first_ids(readings, CANDIDATES, listed)
    if more:
        popular = select(User.id).order_by(User.followers_count.desc(), User.id.desc())
        top = popular.limit(CANDIDATES).subquery()
        passes = found(select(User.id).where(User.id == top.c.id, *wanted))
        ids.update(sql.column(select(top.c.id).where(has_words(top.c.id, readings), passes)))
    if more and not spelling.is_plain(query):
        ids.update(_spelled_alike(query, readings, listed))
    if exact is not None:
        ids.add(exact)
    likeness = spelling.likeness_to(query)

    def rank(user: Profile) -> tuple[bool, int, int, int]:
        return user.id != exact, likeness(user.name), -user.followers_count, user.id

    users = reads.stored_profiles(list(ids)).values()
    return Matches(sorted((user for user in users if user.active), key=rank), more)


def matches(user_id: InstrumentedAttribute[int], query: str) -> Condition:
    """A condition that the user in this column matches. Run it within a turn of `SEARCHES`."""
    ids = few_matches(query)
    return is_match(user_id, query) if ids is None else user_id.in_(ids)


def few_matches(query: str) -> list[int] | None:
    """The ids of all who match, or None if they are many. Then test each user with `is_match`."""
    ids, more = _first_ids(words_of(query), FEW_MATCHES)
    return None if more else [*ids.union(_named_as_list(query))]


def is_match(user_id: InstrumentedAttribute[int], query: str) -> Condition:
    is_named = (unindexed(user_id) == one for one in _named_as_list(query))
    return or_(has_words(user_id, words_of(query)), *is_named)


def directory(
    order: Order, after: Position | None, limit: int, *conditions: Condition
) -> list[Profile]:
    """Active users who meet the conditions. `after` is the last one's follower count and id."""
    query = select(*PROFILE_COLUMNS).where(is_active(), *conditions).limit(limit)
    followers, last_id = after or (LARGEST_ID, -1 if order == "oldest" else LARGEST_ID)
    if order == "oldest":
        rows = sql.rows(query.where(User.id > last_id).order_by(User.id))
    elif order == "newest":
        rows = sql.rows(query.where(User.id < last_id).order_by(User.id.desc()))
    else:
        # Two plain ranges, because not every database reads "(a, b) < (x, y)" from an index.
        query = query.order_by(User.followers_count.desc(), User.id.desc())
        tied = (
            sql.rows(query.where(User.followers_count == followers, User.id < last_id))
            if after
            else []
        )
        rows = [*tied, *sql.rows(query.where(User.followers_count < followers))][:limit]
    return [Profile(*row) for row in rows]


def named(query: str) -> int | None:
    """The id in a profile's address, or that of the user with exactly this handle."""
    address = _address(query)
    if address and address["id"]:
        return int(address["id"])
    # The whole query goes first, since a host's handle can look like an address.
    owners = handles.owner_ids([query, _handle_in(address)])
    return owners.get(query, owners.get(_handle_in(address)))


def words_of(query: str) -> list[Reading]:
    """Each way to read the query: as it stands, with its words joined, and as an address."""
    readings = []
    for spelled in (query, *spelling.respellings(query)):
        words = text.words(spelled)
        readings += [words[:MOST_WORDS], ["".join(words)[: text.TERM_LENGTH]]]
    readings.append(text.words(_handle_in(_address(query)))[:MOST_WORDS])
    return list(dict.fromkeys(_reading(words) for words in readings if any(words)))


def ids_with_words(readings: list[Reading]) -> Select[int]:
    """A query on the index alone. An id comes twice if two of that user's words start alike."""
    # One range is read faster than several, and most other readings match nobody.
    readings = [readings[0], *(other for other in readings[1:] if _commonness(other[0]))]
    ways = (
        and_(_in_index(reading), *(~has_words(SearchTerm.user_id, [r]) for r in readings[:n]))
        for n, reading in enumerate(readings)
    )
    return select(SearchTerm.user_id).where(or_(*ways))


def has_words(user_id: Any, readings: list[Reading]) -> Condition:
    """A condition that one user has the words, which costs a look-up in the index for each."""
    return or_(*(and_(*(_has(user_id, word) for word in reading)) for reading in readings))


def _named_as_list(query: str) -> list[int]:
    return [] if (exact := named(query)) is None else [exact]


def _spelled_alike(query: str, readings: list[Reading], listed: Condition) -> list[int]:
    """Looks further into the index, where C# would be lost among the names with a C."""
    ids, _ = _first_ids(readings[:1], FEW_MATCHES, listed)
    names = sql.mapping(select(User.id, User.name).where(User.id.in_(IDS)), ids=list(ids))
    likeness = spelling.likeness_to(query)
    ranked = sorted((likeness(name), user_id) for user_id, name in names.items())
    return [user_id for how, user_id in ranked[:CANDIDATES] if how < spelling.Likeness.FOLDS_ALIKE]


def _address(query: str) -> re.Match[str] | None:
    return _ADDRESS.fullmatch(unquote(query.strip()[:LONGEST_ADDRESS]))


def _handle_in(address: re.Match[str] | None) -> str:
    return (address and (address["handle"] or address["in_path"] or address["whole_path"])) or ""


def _reading(words: list[str]) -> Reading:
    return tuple(sorted(set(words), key=lambda word: (-len(word), word)))


def _first_ids(readings: list[Reading], most: int, *conditions: Condition) -> tuple[set[int], bool]:
    """Up to `most` matching ids for each reading, and whether there may be others."""
    in_order = select(SearchTerm.user_id).order_by(SearchTerm.term, SearchTerm.user_id).limit(most)
    each = [sql.column(in_order.where(_in_index(reading), *conditions)) for reading in readings]
    return set().union(*each), any(len(ids) == most for ids in each)


def _in_index(reading: Reading) -> Condition:
    """Walks the terms of the rarest word. Their hints spare nearly all probes for the others."""
    walked = min(reading, key=_commonness) if reading[1:] else reading[0]
    others = [word for word in reading if word != walked]
    return and_(
        _starts_with(SearchTerm.term, walked),
        *(SearchTerm.term.like(f"% {word[: text.HINT_LENGTH]}%") for word in others),
        *(_has(SearchTerm.user_id, word) for word in others if len(word) > SHORT_WORD),
    )


def _commonness(word: str) -> int:
    terms = select(SearchTerm.user_id).where(_in_range(SearchTerm.term, word)).limit(FEW_MATCHES)
    return int(sql.scalar(select(func.count()).select_from(terms.subquery())))


def _has(user_id: Any, word: str) -> Condition:
    other = aliased(SearchTerm)
    # Otherwise PostgreSQL, taking the word for rare, would walk all of its terms for each user.
    starts = _starts_with(unindexed(other.term), word)
    return found(select(other.user_id).where(other.user_id == user_id, starts).limit(1))


def _starts_with(term: SQLColumnExpression[str], word: str) -> Condition:
    """One or two letters past the end of a word are chance: "anna" does not mean Ann Adams."""
    by_chance = (len(word) - 1, len(word) - 2) if len(word) > SHORT_WORD else ()
    return and_(_in_range(term, word), *(term.not_like(f"%#{length} %") for length in by_chance))


def _in_range(term: SQLColumnExpression[str], word: str) -> Condition:
    # All that a term can hold sorts before "~".
    return and_(term >= word, term < word + "~")
