"""How users, lists and jobs look in JSON."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from flask import Response, url_for
from msgspec import UNSET, Meta, Struct, UnsetType

from follows.accounts import links, users
from follows.common.clock import as_datetime
from follows.db.records import Card, Page, Profile, Role, Suspender
from follows.store.jobs import Progress
from follows.web import urls
from follows.web.api.paging import as_cursor
from follows.web.api.user_ids import ExternalIdBeside
from follows.web.request import request
from follows.web.responses import respond

# `one_of` lists its structs here for the OpenAPI document, as msgspec cannot find them.
ALTERNATIVES: list[type[Struct]] = []


def one_of(*shapes: type[Struct]) -> Meta:
    """Describes a union in `Annotated[Any, ...]`. msgspec's own would need a tag in the JSON."""
    ALTERNATIVES.extend(shapes)
    refs = [{"$ref": f"#/components/schemas/{shape.__name__}"} for shape in shapes]
    return Meta(extra_json_schema={"anyOf": refs})


_FOR_THE_USER = Meta(description="For the user, services and moderators.")
_FOR_SERVICES = Meta(description="Only services see it.")
_AFTER_A_PUT = Meta(description="After a host's PUT: what was cut or dropped, if anything was.")

ExternalId = Annotated[str | None, _FOR_SERVICES]
Name = Annotated[str, Meta(examples=["Alice"])]
Handle = Annotated[
    str | None,
    Meta(description="As the host spells it, if it does. Null for a thing.", examples=["alice"]),
]
Language = Annotated[
    str | None,
    Meta(description="The user's own choice for the pages, or null. For them and for services."),
]
Kind = Annotated[
    str,
    Meta(
        pattern=f"^{users.KIND}$",
        description="`person`, or the host's word for a thing, such as `topic`.",
        examples=["person"],
        extra={"expected": users.KIND_IN_WORDS},
    ),
]


class Person(Struct, gc=False):
    id: int
    name: Name
    handle: Handle
    kind: Kind
    portrait_url: str | None
    created_at: datetime
    external_id: ExternalId | UnsetType = UNSET


class User(Person, kw_only=True, gc=False):
    bio: str
    private: bool
    hide_lists: bool
    followers_count: int
    following_count: int
    mutuals_count: int
    url: Annotated[str | None, Meta(description="The host's own page, if it gave one.")] = None
    role: Annotated[Role, _FOR_THE_USER] | UnsetType = UNSET
    unlisted: Annotated[bool, _FOR_THE_USER] | UnsetType = UNSET
    language: Language | UnsetType = UNSET
    suspended: Annotated[bool, _FOR_SERVICES] | UnsetType = UNSET
    suspended_by: Annotated[Suspender | None, _FOR_SERVICES] | UnsetType = UNSET
    restricted: Annotated[bool, _FOR_SERVICES] | UnsetType = UNSET
    warnings: Annotated[list[str], _AFTER_A_PUT] | UnsetType = UNSET


class ListItem(Person, kw_only=True, gc=False):
    """`mutual` says that this user and the list's owner follow each other."""

    followed_at: datetime
    mutual: bool


class UnavailableUser(Struct, gc=False):
    """A suspended or deleted user, whom a list holds a moment longer."""

    id: int
    unavailable: Literal[True]
    external_id: ExternalIdBeside = UNSET


Length = Annotated[
    int | None,
    Meta(description="The list's length. Null if counting would read over 10,000 entries."),
]


class UserList(Struct):
    items: list[Annotated[Any, one_of(ListItem, UnavailableUser)]]
    count: Length
    next_cursor: str | None


class Job(Struct):
    """Work that goes on in the background. `url` gives its progress."""

    url: str
    kind: str
    done: int
    total: int
    finished: bool


class SignInLink(Struct):
    url: str
    expires_at: datetime


P = TypeVar("P", bound=Person)


def person(shape: type[P], card: Card, with_external_id: bool, **more: Any) -> P:
    """Builds `Person` or a subclass, whose own fields are given as `more`."""
    portrait = urls.portrait(card) if card.portrait_version else card.portrait_url
    if portrait and portrait.startswith("/"):
        portrait = urls.absolute(portrait)
    external_id = card.external_id if with_external_id else UNSET
    handle = card.handle or ("" if card.is_person else None)
    joined = as_datetime(card.created_at)
    return shape(card.id, card.name, handle, card.kind, portrait, joined, external_id, **more)


def user(profile: Profile) -> User:
    caller = request.caller
    in_confidence = caller.speaks_for(profile.id) or caller.is_moderator
    return person(
        User,
        profile,
        caller.sees_external_ids,
        bio=profile.bio,
        private=bool(profile.private),
        hide_lists=bool(profile.hide_lists),
        followers_count=profile.followers_count,
        following_count=profile.following_count,
        mutuals_count=profile.mutuals_count,
        url=profile.url,
        role=profile.role if in_confidence else UNSET,
        unlisted=bool(profile.unlisted) if in_confidence else UNSET,
        language=profile.language if caller.speaks_for(profile.id) else UNSET,
        suspended=profile.status == "suspended" if caller.service else UNSET,
        suspended_by=profile.suspended_by if caller.service else UNSET,
        restricted=bool(profile.restricted) if caller.service else UNSET,
    )


def unavailable(card: Card) -> UnavailableUser:
    external_id = card.external_id if request.caller.external_ids_only else UNSET
    return UnavailableUser(card.id, True, external_id)


def user_list(page: Page) -> UserList:
    service = request.caller.sees_external_ids
    items = [
        person(
            ListItem,
            entry.card,
            service,
            followed_at=as_datetime(entry.at),
            mutual=bool(entry.mutual),
        )
        if entry.card.active
        else unavailable(entry.card)
        for entry in page.entries
    ]
    return UserList(items, page.count, as_cursor(page.next_cursor))


def job(progress: Progress) -> Job:
    finished = progress.finished_at is not None
    url = url_for("jobs.show", token=progress.token)
    return Job(url, progress.kind, progress.done, progress.total, finished)


def sign_in_link(link: links.Issued) -> SignInLink:
    url = urls.absolute(url_for("sessions.open_link", token=link.token))
    return SignInLink(url, as_datetime(link.expires_at))


def respond_with_job(progress: Progress, message: str = "") -> Response:
    """Answers 202 for work that goes on in the background. A browser is sent to its progress."""
    result = job(progress)
    return respond(
        result, status=202, headers=[("Location", result.url)], redirect=result.url, message=message
    )
