"""Whom the directory and search show to a viewer."""

from sqlalchemy import ColumnElement

from follows.accounts import features, search
from follows.accounts.callers import Caller
from follows.db import planner
from follows.db.models import User
from follows.db.records import PERSON, Profile


def page(
    viewer: Caller, kind: str, order: search.Order, after: search.Position | None, limit: int
) -> list[Profile]:
    features.require("discovery", viewer)
    return search.directory(order, after, limit, of_kind(kind), *_listed_for(viewer))


def matches(viewer: Caller, kind: str | None, query: str) -> search.Matches:
    """A `kind` of None matches any. Someone unlisted is found only by their exact handle."""
    features.require("discovery", viewer)
    narrowed = [] if kind is None else [planner.unindexed(User.kind) == kind]
    users, more = search.people(query, *narrowed, *_listed_for(viewer))
    return search.Matches([user for user in users if kind in (None, user.kind)], more)


def of_kind(kind: str) -> ColumnElement[bool]:
    """Most rows are people's, so only for things is the index on the kind a short cut."""
    return planner.usually(User.kind == kind) if kind == PERSON else User.kind == kind


def _listed_for(viewer: Caller) -> list[ColumnElement[bool]]:
    return [] if viewer.service or viewer.is_moderator else [~User.unlisted]
