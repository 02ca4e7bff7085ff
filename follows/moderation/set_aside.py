"""The follows that a suspension has taken out of a user's lists, which only moderators see."""

from msgspec import Struct
from sqlalchemy import func, select

from follows.accounts import search
from follows.db.connection import sql
from follows.db.models import ArchivedFollow
from follows.db.records import Page, Side, Window
from follows.graph.private_lists import Listing

# The owner's end of a follow in each list, and the member's.
_ENDS = {
    "followers": (ArchivedFollow.followee_id, ArchivedFollow.follower_id),
    "following": (ArchivedFollow.follower_id, ArchivedFollow.followee_id),
}


class SetAside(Struct):
    """Follows that are out of the lists and counts while either of their users is suspended."""

    followers: int
    following: int


def counts(user_id: int) -> SetAside:
    each = (select(func.count()).where(own == user_id) for own, _ in _ENDS.values())
    return SetAside(*sql.rows(select(*(query.scalar_subquery() for query in each)))[0])


def page(user_id: int, side: Side, window: Window, words: str) -> Page:
    own, member = _ENDS[side]
    matching = [search.matches(member, words)] if words else []
    return Listing(ArchivedFollow, own, member, *matching).page(user_id, window)
