"""How a host keeps its users in step."""

from typing import Annotated, Any

from flask import Blueprint, Response
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from follows.accounts import host_fields
from follows.accounts.callers import Caller
from follows.db.records import Role
from follows.errors import Invalid, Problem
from follows.provisioning import upserts
from follows.provisioning.wanted import Wanted
from follows.web import parsing
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.errors import status_of
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.users import Bio, Name, PortraitUrl, given_fields

bp = Blueprint("upserts", __name__)

STATUSES: dict[upserts.Outcome, int] = {"created": 201, "updated": 200, "unchanged": 200}

Wish = Annotated[
    str,
    Meta(
        max_length=1000,
        description="As the host spells it. A user who cannot have it gets one like it.",
        examples=["ivy"],
    ),
]
Suspended = Annotated[bool, Meta(description="False lifts only a service's suspension.")]
Url = Annotated[
    str | None, Meta(description="The host's own page for the user.", examples=["/authors/17"])
]
StaffRole = Annotated[Role, Meta(description="To change it, the key needs the scope `staff`.")]
Editable = Annotated[
    list[host_fields.Field],
    Meta(description="Fields that are left to the user. Their values count only for a new user."),
]
Warnings = Annotated[list[str], Meta(description="What was cut or dropped, if anything was.")]


class WantedUser(Struct, kw_only=True):
    """What is left out stays as it is. A new user needs a name."""

    name: Name | UnsetType = UNSET
    handle: Wish | UnsetType | None = UNSET
    bio: Bio | UnsetType | None = UNSET
    portrait_url: PortraitUrl | UnsetType = UNSET
    private: bool | UnsetType = UNSET
    kind: schemas.Kind | UnsetType = UNSET
    suspended: Suspended | UnsetType = UNSET
    url: Url | UnsetType = UNSET
    role: StaffRole | UnsetType = UNSET
    editable: Editable | UnsetType = UNSET


class WantedItem(WantedUser, kw_only=True):
    external_id: Annotated[str, Meta(examples=["u-17"])]


class UserBatch(Struct):
    items: Annotated[
        list[Annotated[Any, schemas.one_of(WantedItem)]],
        Meta(
            max_length=upserts.LARGEST,
            description="Each has an `external_id`, and the fields of `PUT /users/ext:VALUE`.",
            examples=[[{"external_id": "u-17", "name": "Ivy"}]],
            extra={"expected": f"a list of up to {upserts.LARGEST:,} users"},
        ),
    ]


class UserBatchItem(Struct):
    """`code` is `created`, `updated`, `unchanged`, or a refusal's, which `message` explains."""

    external_id: Annotated[str, Meta(examples=["u-17"])]
    id: int | None
    status: Annotated[int, Meta(examples=[201])]
    code: Annotated[str, Meta(examples=["created"])]
    message: str | UnsetType = UNSET
    warnings: Warnings | UnsetType = UNSET


class UserBatchResult(Struct):
    items: list[UserBatchItem]


@bp.put("/users/ext:<external:external_id>")
@api("service", replies={201: schemas.User, 200: schemas.User})
def put(caller: Caller, external_id: str, body: WantedUser) -> Response:
    """Create or update a user, by the host's own id.

    No change makes no event. What a moderator cleared is not put back by the same value.
    A long name or bio is cut, and a bad address is dropped, with a line in `warnings`.
    """
    # `@api` has checked the header, but two calls at once may both have found nobody.
    only_if_new = request.if_none_match.star_tag
    done = upserts.put(caller, Wanted(external_id, only_if_new=only_if_new, **given_fields(body)))
    location = user_ids.url_of(done.user)
    user = structs.replace(schemas.user(done.user), warnings=list(done.warnings) or UNSET)
    return respond(user, status=STATUSES[done.outcome], headers=[("Location", location)])


@bp.post("/users/batch")
@api("service", replies={200: UserBatchResult})
def put_many(caller: Caller, body: UserBatch) -> Response:
    """Create or update up to 1,000 users.

    They are applied and answered in the order given. It is not atomic.
    """
    read = [_read(number, item) for number, item in enumerate(body.items, 1)]
    done = iter(upserts.put_all(caller, [one for one in read if not isinstance(one, Invalid)]))
    results = (one if isinstance(one, Invalid) else next(done) for one in read)
    answers = zip(body.items, results, strict=True)
    return respond(UserBatchResult([_shaped(item["external_id"], one) for item, one in answers]))


def _read(number: int, item: Any) -> Wanted | Invalid:
    """An item without an external id refuses the whole batch, as its answer could name nobody."""
    if not (isinstance(item, dict) and isinstance(item.get("external_id"), str)):
        message = f"Item {number:,} must be an object whose external_id is text."
        raise Invalid("items", "invalid", message)
    try:
        return Wanted(**given_fields(parsing.read_item(WantedItem, item)))
    except Invalid as fault:
        return fault


def _shaped(external_id: str, result: upserts.Done | Problem) -> UserBatchItem:
    if isinstance(result, Problem):
        as_given = external_id.encode(errors="replace").decode()
        return UserBatchItem(as_given, None, status_of(result), result.code, result.message)
    user, outcome, warnings = result.user, result.outcome, result.warnings
    return UserBatchItem(
        external_id, user.id, STATUSES[outcome], outcome, warnings=list(warnings) or UNSET
    )
