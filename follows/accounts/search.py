"""Finding people by the start of any word of their name or handle."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, select
from sqlalchemy.orm import InstrumentedAttribute, aliased

from follows import text
from follows.accounts import handles
from follows.db.connection import sql
from follows.db.models import SearchTerm, User
from follows.db.records import LARGEST_ID, PROFILE_COLUMNS, Profile
from follows.store import reads

MOST_WORDS = 5
# A search ranks this many index matches, and as many of the most followed accounts.
CANDIDATES = 300
# Up to this many matches, a filter is a list of ids. Past it, they are dense enough to scan for.
FEW_MATCHES = 2000

Order = Literal["popular", "newest", "oldest"]
Position = tuple[int, int]


class Matches(NamedTuple):
    users: list[Profile]
    # Whether there may be others, which were not ranked.
    more: bool = False


def people(query: str) -> Matches:
    """The exact handle first, then the most followed."""
    words = words_of(query)
    exact = handles.owner_id(query)
    ids = [] if exact is None else [exact]
    if words:
        ids += sql.column(_matching_ids(words).limit(CANDIDATES))
    if more := len(ids) >= CANDIDATES:
        popular = select(User.id).order_by(User.followers_count.desc(), User.id.desc())
        top = popular.limit(CANDIDATES).subquery()
        ids += sql.column(select(top.c.id).where(has_words(top.c.id, words)))
    found = reads.stored_profiles(list(set(ids))).values()
    ranked = sorted(found, key=lambda user: (user.id != exact, -user.followers_count, user.id))
    return Matches([user for user in ranked if user.active], more)


def matches(user_id: InstrumentedAttribute[int], query: str) -> ColumnElement[bool]:
    """A condition for another query: that the user in this column matches."""
    words = words_of(query)
    ids = sql.column(_matching_ids(words).limit(FEW_MATCHES)) if words else []
    if len(ids) == FEW_MATCHES:
        return has_words(user_id, words)
    exact = handles.owner_id(query)
    return user_id.in_(ids if exact is None else [exact, *ids])


def directory(order: Order, after: Position | None, limit: int) -> list[Profile]:
    """Active users. `after` is the follower count and id of the last one seen."""
    query = select(*PROFILE_COLUMNS).where(is_active()).limit(limit)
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


def is_active() -> ColumnElement[bool]:
    """Nearly everyone is. Put this way, no planner takes the status index for a short cut."""
    return User.status.concat("") == "active"


def words_of(query: str) -> list[str]:
    return sorted(set(text.words(query)[:MOST_WORDS]), key=lambda word: (-len(word), word))


def ids_with_words(words: list[str]) -> Select[int]:
    """Walks the index for the longest word, which is likely the rarest. An id may come twice."""
    query = select(SearchTerm.user_id).where(_starts_with(SearchTerm.term, words[0]))
    return query.where(has_words(SearchTerm.user_id, words[1:])) if words[1:] else query


def _matching_ids(words: list[str]) -> Select[int]:
    return ids_with_words(words).order_by(SearchTerm.term, SearchTerm.user_id)


def has_words(user_id: Any, words: list[str]) -> ColumnElement[bool]:
    """Scalar subqueries, which every planner runs as one index probe for each outer row."""
    conditions = []
    for word in words:
        other = aliased(SearchTerm)
        probe = select(other.user_id).where(
            other.user_id == user_id, _starts_with(other.term, word)
        )
        conditions.append(probe.limit(1).scalar_subquery().is_not(None))
    return and_(*conditions)


def _starts_with(term: InstrumentedAttribute[str], word: str) -> ColumnElement[bool]:
    # Terms are digits and small letters, all of which sort before "~".
    return (term >= word) & (term < word + "~")
