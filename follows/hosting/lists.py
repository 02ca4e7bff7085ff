"""A user's lists by name, each read as its page reads it."""

import re
from typing import Literal, get_args

from follows.accounts import callers
from follows.accounts.callers import Caller
from follows.db.records import LARGEST_ID, Page, Profile, Window
from follows.errors import Invalid
from follows.graph import lists, private_lists, visibility, windows
from follows.graph.relations import ONE_SIDED, REQUEST
from follows.web.api import paging

# These hold only people, and the others may hold things too.
ListOfPeople = Literal["followers", "mutuals", "known-followers", "requests", "sent-requests"]
ListName = Literal[ListOfPeople, "following", "blocks", "mutes"]

LONGEST_PAGE = 1000


def window(limit: int, cursor: str | None, offset: int | None) -> Window:
    """The cursor has often come through a query string, so an empty one means none."""
    if not 1 <= limit <= LONGEST_PAGE:
        raise Invalid("limit", "invalid", f"A limit is from 1 to {LONGEST_PAGE:,}.")
    if cursor and not (re.fullmatch("[0-9]{1,19}", str(cursor)) and int(cursor) <= LARGEST_ID):
        raise paging.wrong_cursor()
    return windows.checked(limit, int(cursor) if cursor else None, offset or None)


def require_known(name: str, kind: str | None) -> None:
    if name not in get_args(ListName):
        raise Invalid("name", "invalid", f"A list is one of {', '.join(get_args(ListName))}.")
    if kind and name != "following":
        raise Invalid("kind", "invalid", "Only the list `following` can be narrowed by kind.")


def page(viewer: Caller, owner: Profile, name: ListName, window: Window, kind: str | None) -> Page:
    if name == "followers" or name == "following" or name == "mutuals":
        return lists.page(viewer, owner.id, name, window, lists.Filter(kind=kind))[1]
    if name == "known-followers":
        reader = callers.require_user(viewer)
        visibility.require_lists(viewer, owner)
        return lists.known_followers(reader, owner, window)
    actor = callers.acting_as(viewer, owner.id)
    if name in ("requests", "sent-requests"):
        return private_lists.of(
            REQUEST, actor, window, "received" if name == "requests" else "sent"
        )
    [relation] = [relation for relation in ONE_SIDED if relation.plural == name]
    return private_lists.of(relation, actor, window)
