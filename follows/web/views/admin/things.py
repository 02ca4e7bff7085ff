"""Making and editing things, such as topics. Sanctions and deletion are as for any account."""

from typing import Annotated

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Meta, Struct, UnsetType

from follows.accounts import host_fields, pictures, things, typed_text, users
from follows.accounts.callers import Caller
from follows.db.records import PERSON, Profile
from follows.errors import Conflict, Invalid, NotFound
from follows.graph import editing
from follows.web.api.decorator import api
from follows.web.pages import field_checks, forms
from follows.web.request import request
from follows.web.responses import respond
from follows.web.views.admin import schemas
from follows.web.views.users import Bio, Name, Unlisted, as_edit

bp = Blueprint("things", __name__, url_prefix="/things")


class Kinds(Struct):
    kinds: list[str]


class NewThing(Struct):
    name: Name
    kind: Annotated[str, Meta(description="It cannot be changed later.", examples=["topic"])]
    bio: Bio = ""
    unlisted: Unlisted = False
    hide_lists: bool = False


class ThingEdit(Struct):
    name: Name | UnsetType = UNSET
    bio: Bio | UnsetType = UNSET
    unlisted: Unlisted | UnsetType = UNSET
    hide_lists: bool | UnsetType = UNSET


def _kind(typed: str) -> str:
    kind = "-".join(typed.lower().split())
    if kind == PERSON:
        raise Invalid(
            "kind", "invalid", "That is the kind of people. Choose another, such as topic."
        )
    return users.checked(users.NewUser("A thing", kind=kind)).kind


def _description(typed: str) -> str:
    """It is stored as a bio, but only a person has one of those."""
    try:
        return typed_text.paragraphs("description", typed, users.LONGEST_BIO)
    except Invalid as fault:
        fault.field = "bio"
        raise


_CHECKS: forms.Checks = {
    **field_checks.NAME_AND_BIO,
    "bio": _description,
    "kind": _kind,
    "portrait": lambda _: _picture(),
}


@bp.get("")
@api("admin", replies={200: Kinds})
def new() -> Response:
    """The kinds of things in use. `/admin/users?kind=` lists the things themselves."""
    return respond(Kinds(things.kinds()), page="admin/thing.html", context={"thing": None})


@bp.post("")
@api("admin", replies={201: schemas.ManagedUser}, form="admin.things.new", checks=_CHECKS)
def create(caller: Caller, body: NewThing) -> Response:
    """Make a thing. Its kind is put in small letters, with hyphens between its words."""
    kind, bio = _kind(body.kind), _description(body.bio)
    wanted = users.NewUser(
        body.name, bio=bio, kind=kind, unlisted=body.unlisted, hide_lists=body.hide_lists
    )
    thing = things.create(caller, wanted, _picture())
    url = url_for(schemas.USER_PAGE, user_id=thing.id)
    return respond(
        schemas.managed(thing),
        status=201,
        headers=[("Location", url)],
        redirect=url,
        message="Made. People can follow it now.",
    )


@bp.get("/<user:thing_id>")
@api("admin", replies={200: schemas.ManagedUser})
def show(thing_id: int) -> Response:
    """A thing, to edit."""
    thing = _editable(thing_id)
    context = {"thing": thing, "from_host": host_fields.closed(thing)}
    return respond(schemas.managed(thing), page="admin/thing.html", context=context)


@bp.patch("/<user:thing_id>")
@api("admin", replies={200: schemas.ActedOn}, form="admin.things.show", checks=_CHECKS)
def edit(caller: Caller, thing_id: int, body: ThingEdit) -> Response:
    """Edit a thing. Fields that are left out stay as they are."""
    before = _editable(thing_id)
    _description(body.bio or "")
    after, _ = editing.edit(caller, thing_id, as_edit(body))
    changed = bool(things.what_changed(before, after))
    return respond(
        schemas.acted_on(after, changed),
        redirect=url_for(schemas.USER_PAGE, user_id=thing_id),
        message="Saved." if changed else "Nothing changed.",
    )


def _picture() -> bytes | None:
    upload = request.files.get("portrait")
    return pictures.as_portrait(upload.read()) if upload else None


def _editable(user_id: int) -> Profile:
    thing = schemas.known(user_id)
    if thing.is_person:
        raise NotFound("thing-not-found", "There is no such thing. People edit their own profiles.")
    if not thing.active:
        raise Conflict("suspended", "This is suspended. Lift the suspension first.")
    return thing
