"""Signing up, in and out."""

from flask import Blueprint, Response, url_for
from msgspec import UNSET, Struct, UnsetType

from follows.accounts import handles, host_fields, links, roles, sessions, sign_in, users
from follows.accounts.sign_in import SignedIn
from follows.db import site
from follows.errors import NotFound
from follows.i18n import _
from follows.settings import current_settings
from follows.store import reads
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.api.user_ids import UserRef, resolve
from follows.web.auth import cookies, csrf, host, intent, renewal
from follows.web.pages import field_checks, flash, forms
from follows.web.request import request
from follows.web.responses import redirect_to, respond
from follows.web.urls import local_path
from follows.web.views import suspended

bp = Blueprint("sessions", __name__)
bp.add_app_template_global(renewal.seconds_for_this_page, "seconds_until_renewal")

# Alice, Bob, Carol, the moderator and the admin.
DEMO_USER_IDS = (1, 2, 3, 4, 5)


class Form(Struct):
    """Send `csrf_token` back as the header X-CSRF-Token, along with this reply's cookie."""

    csrf_token: str


class OpenedLink(Form):
    purpose: links.Purpose


class SignUp(Struct):
    name: str
    password: str
    handle: str | None = None


class SignIn(Struct):
    handle: str
    password: str


class Recovery(Struct):
    handle: str
    recovery_code: str
    password: str


class LinkUse(Struct):
    """A reset link needs `password`, and the first admin's needs `name` too."""

    name: str = ""
    handle: str | None = None
    password: str = ""


class DemoSignIn(Struct):
    user_id: UserRef


class Session(Struct):
    """`recovery_code` is given once, when it is new."""

    user: schemas.User
    csrf_token: str
    recovery_code: str | UnsetType = UNSET


@bp.get("/sign-up")
@api("anyone", replies={200: Form}, scope="nothing")
def sign_up_form() -> Response:
    """Begin to sign up."""
    return respond(
        Form(csrf.token()),
        page="sessions/sign_up.html",
        context=lambda: {"open": site.sign_ups_open(), "onward_page": _onward()},
    )


@bp.post("/sign-up")
@api(
    "browser", replies={201: Session}, form="sessions.sign_up_form", checks=field_checks.NEW_ACCOUNT
)
def sign_up(body: SignUp) -> Response:
    """Make an account with a password, and sign in."""
    if request.answer == "page" and request.caller.user:
        # A reload sends the visitor's form again, and so does a second tab.
        message = _(
            "You are signed in already, so no new account was made. "
            "If you missed your recovery code, make a new one here."
        )
        return respond(None, redirect=url_for("credentials.account"), message=message)
    return _enter(
        sign_in.sign_up(users.NewUser(body.name, body.handle), body.password, request.address), 201
    )


@bp.get("/sign-in")
@api("anyone", replies={200: Form}, scope="nothing")
def sign_in_form() -> Response:
    """Begin to sign in. Where a host owns the accounts, a browser is sent on to its page."""
    if current_settings().sign_in_url and request.answer != "json":
        return _to_the_host(_onward())
    cast = reads.profiles(DEMO_USER_IDS) if current_settings().demo else {}
    return respond(
        Form(csrf.token()),
        page="sessions/sign_in.html",
        context={"cast": [cast[i] for i in sorted(cast) if cast[i].active]},
    )


def _to_the_host(onward: str) -> Response:
    if not (there := host.visit().user):
        return redirect_to(host.sign_in_url(onward))
    if there.status == "suspended":
        return redirect_to(url_for("suspended.lists"))
    if not there.active:
        raise host.suspended()
    return redirect_to(onward)


@bp.post("/sign-in")
@api("browser", replies={200: Session}, form="sessions.sign_in_form")
def sign_in_with_password(body: SignIn) -> Response:
    """Sign in with a handle and a password."""
    forms.require_filled("handle", "password")
    known = cookies.read("known")
    with suspended.noting_proof():
        signed_in = sign_in.with_password(body.handle, body.password, request.address, known)
    return _enter(signed_in, typed_handle=body.handle)


@bp.post("/sign-in/demo")
@api("demo", replies={200: Session})
def sign_in_to_the_demo(body: DemoSignIn) -> Response:
    """Sign in as one of the demo's cast. Anywhere else, this is 404."""
    if (user_id := resolve(body.user_id)) not in DEMO_USER_IDS:
        raise NotFound("user-not-found", "That user is not one of the demo's cast.")
    return _enter(sign_in.without_proof(user_id))


@bp.get("/recover")
@api("anyone", replies={200: Form}, scope="nothing")
def recovery_form() -> Response:
    """Begin to reset a forgotten password."""
    return respond(Form(csrf.token()), page="sessions/recover.html")


@bp.post("/recover")
@api(
    "browser",
    replies={200: Session},
    form="sessions.recovery_form",
    checks=field_checks.NEW_PASSWORD,
)
def recover(body: Recovery) -> Response:
    """Set a new password with the recovery code. It ends every session and revokes every key."""
    forms.require_filled("handle", "recovery_code")
    with suspended.noting_proof():
        signed_in = sign_in.with_recovery_code(
            body.handle, body.recovery_code, body.password, request.address, cookies.read("known")
        )
    return _enter(signed_in, typed_handle=body.handle)


@bp.get("/links/<token>")
@api("anyone", replies={200: OpenedLink}, scope="nothing")
def open_link(token: str) -> Response:
    """Look at a one-time link. Only the browser that began a host's hand-off uses it up so."""
    link = _usable(token)
    is_opened = (request.method, request.answer) == ("GET", "page")
    if link.purpose == "sign-in" and is_opened and host.began_here(request.args.get("state", "")):
        return _enter(sign_in.with_link(token, "", None, ""))
    if link.purpose == "first-admin" and roles.site_has_admin():
        raise links.spent()
    user = None if link.user_id is None else reads.active_profile(link.user_id)
    return respond(
        OpenedLink(csrf.token(), link.purpose), page="sessions/link.html", context={"user": user}
    )


@bp.post("/links/<token>")
@api("browser", replies={200: Session}, form="sessions.open_link", checks=field_checks.NEW_ACCOUNT)
def use_link(token: str, body: LinkUse) -> Response:
    """Use a one-time link."""
    _usable(token)
    return _enter(sign_in.with_link(token, body.name, body.handle, body.password))


def _usable(token: str) -> links.Pending:
    link = links.find(token)
    if link.purpose != "sign-in" and current_settings().sign_in_url:
        raise host_fields.managed_by_host()
    return link


@bp.post("/sign-out")
@api("anyone", replies={204: None})
def sign_out() -> Response:
    """End this session."""
    if request.session_token:
        sessions.end(request.session_token)
        cookies.clear("session")
    if at_the_host := current_settings().sign_out_url:
        # The host's login would otherwise sign them in again at the next page.
        return respond(None, status=204, redirect=at_the_host)
    return respond(
        None, status=204, redirect=url_for("home.index"), message=_("You have signed out.")
    )


def _onward() -> str:
    return local_path(request.values.get("next", ""))


def _enter(signed_in: SignedIn, status: int = 200, typed_handle: str = "") -> Response:
    if request.session_token:
        sessions.end(request.session_token)
    cookies.write("session", signed_in.session, sessions.LIFETIME_SECONDS)
    renewal.schedule()
    known = sign_in.remembered(signed_in.user.id, cookies.read("known"))
    cookies.write("known", known, sign_in.KNOWN_SECONDS)
    request.caller, request.session_token = (
        sessions.caller_for(signed_in.session) or request.caller,
        signed_in.session,
    )
    result = Session(schemas.user(signed_in.user), csrf.token(), signed_in.recovery_code or UNSET)
    onward, *news = intent.carry_out(_onward())
    if typed_handle and handles.owner_id(typed_handle) != signed_in.user.id:
        news.append(_of_an_old_handle(typed_handle, f"@{signed_in.user.handle}"))
    if any(news):
        flash.leave(" ".join(filter(None, news)))
    if signed_in.recovery_code:
        return respond(
            result, status=status, page="sessions/recovery_code.html", context={"onward": onward}
        )
    return respond(result, status=status, redirect=onward)


def _of_an_old_handle(typed: str, present: str) -> str:
    if handles.moved_to(typed):
        return _(
            "You changed your handle to {handle}. Sign in with that from now on.", handle=present
        )
    return _(
        "A moderator removed your handle. It is now {handle}, "
        "and you can choose another in Settings.",
        handle=present,
    )
