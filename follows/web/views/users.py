from typing import Annotated, Any

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from follows.accounts import callers, handles, host_fields, pictures, sign_in, things, users
from follows.accounts.callers import Caller
from follows.db.records import PERSON, Profile
from follows.errors import Forbidden, no_such_user
from follows.graph import deletion, editing, requests
from follows.i18n import _
from follows.provisioning import upserts
from follows.store import reads
from follows.web import language, urls
from follows.web.api import schemas, user_ids
from follows.web.api.decorator import api
from follows.web.auth import cookies
from follows.web.pages import context, field_checks, forms
from follows.web.request import request
from follows.web.responses import respond

bp = Blueprint("users", __name__)

Name = Annotated[str, Meta(description="1 to 100 characters, trimmed.", examples=["Alice"])]
Handle = Annotated[str, Meta(description="1 to 30 of a-z, 0-9 and _.", examples=["alice"])]
Bio = Annotated[str, Meta(description="Up to 300 characters.")]
Unlisted = Annotated[
    bool, Meta(description="Out of the directory and suggestions, and found only by the handle.")
]
PortraitUrl = Annotated[
    str | None, Meta(description="Services only. It is stored, never fetched. Null removes it.")
]


class NewUser(Struct):
    name: Name
    handle: Handle | None = None
    bio: Bio = ""
    private: bool = False
    hide_lists: bool = False
    id: Annotated[int, Meta(description="Services only.")] | None = None
    external_id: Annotated[str, Meta(description="Services only. Up to 255 characters.")] | None = (
        None
    )
    portrait_url: PortraitUrl = None
    kind: schemas.Kind = PERSON
    unlisted: Unlisted = False


class ProfileEdit(Struct):
    name: Name | UnsetType = UNSET
    handle: Handle | UnsetType = UNSET
    bio: Bio | UnsetType = UNSET
    private: (
        Annotated[bool, Meta(description="Turning it off accepts waiting requests.")] | UnsetType
    ) = UNSET
    hide_lists: bool | UnsetType = UNSET
    unlisted: Unlisted | UnsetType = UNSET
    portrait_url: PortraitUrl | UnsetType = UNSET
    language: schemas.Language | UnsetType = UNSET


class Stats(Struct):
    user_id: int
    followers_count: int
    following_count: int
    mutuals_count: int
    user_external_id: user_ids.ExternalIdBeside = UNSET


def given_fields(body: Struct) -> dict[str, Any]:
    """The verbs take None for a field that is left out, and so the empty string for a null."""
    fields = structs.asdict(body).items()
    return {name: "" if value is None else value for name, value in fields if value is not UNSET}


def as_edit(body: Struct) -> editing.Edit:
    """The fields that were changed. A form may also bring a portrait, or remove it."""
    wanted = editing.Edit(**forms.changed(given_fields(body)))
    if upload := request.files.get("portrait"):
        return wanted._replace(picture=pictures.as_portrait(upload.read()))
    if request.form.get("remove_portrait") == "true":
        return wanted._replace(portrait_url="")
    return wanted


@bp.post("/users")
@api("admin-or-service", replies={201: schemas.User, 200: schemas.User}, keyless_in_open_mode=True)
def create(caller: Caller, body: NewUser) -> Response:
    """Create a user, or with a `kind` a thing.

    Without a `handle`, one is made from the name. A known `external_id` is 200 with that user.
    """
    if not caller.service and (body.id, body.external_id, body.portrait_url) != (None,) * 3:
        raise Forbidden(
            "forbidden", "Only a service can choose an id, an external id or a portrait_url."
        )
    new = users.NewUser(**structs.asdict(body))
    if new.kind != PERSON:
        callers.require_credentials(caller)
    user, created = (things.create(caller, new), True) if caller.user else users.find_or_create(new)
    if not created:
        user = upserts.describe_if_stand_in(caller, user, new)
    return respond(
        schemas.user(user),
        status=201 if created else 200,
        headers=[("Location", user_ids.url_of(user))],
    )


@bp.get("/users/<user:user_id>")
@api("anyone", replies={200: schemas.User})
def show(user_id: int) -> Response:
    """A profile, with its counts."""
    if request.answer == "json":
        return respond(schemas.user(reads.active_profile(user_id)))
    return respond(
        None,
        page="profiles/profile.html",
        context=context.profile_from_the_top(user_id, "followers"),
    )


@bp.get("/@<handle>")
@api("anyone", replies={200: schemas.User, 307: None})
def show_by_handle(handle: str) -> Response:
    """A profile, by its handle. One that its user gave up leads to them while it is held."""
    if (user_id := handles.owner_id(handle)) is not None:
        return show(user_id=user_id)
    if (user_id := handles.moved_to(handle)) is None:
        raise no_such_user()
    # Not for good, since the handle will be free again.
    return Response(status=307, headers={"Location": urls.profile(reads.active_profile(user_id))})


@bp.get("/users/<user:user_id>/stats")
@api("anyone", replies={200: Stats})
def stats(user_id: int) -> Response:
    """A user's counts."""
    user = reads.active_profile(user_id)
    counts = Stats(user.id, user.followers_count, user.following_count, user.mutuals_count)
    return respond(counts, page="profiles/stats.html", context={"owner": user})


@bp.get("/settings")
@api("signed-in", replies={200: schemas.User}, scope="read")
def settings(me: Profile) -> Response:
    """The caller's own profile."""
    return respond(
        schemas.user(me),
        page="settings/profile.html",
        context=lambda: {
            "waiting": requests.count_acceptable(me.id) if me.private else 0,
            "from_host": host_fields.closed(me),
        },
    )


@bp.patch("/users/<user:user_id>")
@api(
    "owner",
    replies={200: schemas.User, 202: schemas.Job},
    form="users.settings",
    checks=field_checks.PROFILE,
)
def edit(caller: Caller, user_id: int, body: ProfileEdit) -> Response:
    """Edit a profile.

    Fields that are left out stay as they are. Going public with over 1,000 requests is 202.
    """
    if body.portrait_url is not UNSET:
        callers.require_service(caller)
    wanted = as_edit(body)
    wanted = wanted._replace(language=wanted.language and language.checked(wanted.language))
    user, job = editing.edit(caller, user_id, wanted)
    chosen_before = language.chosen_by(caller.user)
    if wanted.language is not None and request.answer != "json":
        language.remember("")
    language.choose(user)
    if job:
        return schemas.respond_with_job(job, _("Saved. The waiting requests are being accepted."))
    is_same = (
        _settings(user) == _settings(caller.user) and language.chosen_by(user) == chosen_before
    )
    message = _("Nothing was changed.") if is_same else _("Saved.")
    return respond(schemas.user(user), redirect=url_for("users.settings"), message=message)


def _settings(user: Profile | None) -> list[object]:
    return [getattr(user, name, None) for name in (*editing.Edit._fields, "portrait_version")]


@bp.delete("/users/<user:user_id>")
@api("owner", replies={204: None, 202: schemas.Job}, form="credentials.account")
def delete(caller: Caller, user_id: int) -> Response:
    """Delete an account, for good.

    With over 1,000 follows to remove, it is 202.
    """
    if caller.user and caller.user.id == user_id and request.answer != "json":
        _confirm_in_the_browser(caller.user)
    job = deletion.delete_account(caller, user_id)
    if request.session_token:
        cookies.clear("session")
    if job:
        return schemas.respond_with_job(job, _("Your account has been deleted."))
    return respond(
        None,
        status=204,
        redirect=url_for("home.index"),
        message=_("Your account has been deleted."),
    )


def _confirm_in_the_browser(user: Profile) -> None:
    if request.caller.may_set_credentials:
        sign_in.confirm_password(user, request.form.get("delete_password", ""), "delete_password")
