"""Errors: RFC 9457 problem details as JSON, a message for htmx, and a page for a browser."""

import logging
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, current_app, has_request_context, url_for
from msgspec import UNSET, Struct, UnsetType
from werkzeug.exceptions import (
    HTTPException,
    InternalServerError,
    MethodNotAllowed,
    RequestEntityTooLarge,
)
from werkzeug.routing import RequestRedirect

from follows.common.logs import log
from follows.errors import (
    Conflict,
    Forbidden,
    Gone,
    Invalid,
    Malformed,
    NotFound,
    PreconditionFailed,
    Problem,
    TooLarge,
    TooMany,
    Unauthenticated,
)
from follows.i18n import _
from follows.settings import current_settings
from follows.web import bodies, urls
from follows.web.api import user_ids
from follows.web.auth import csrf, held_forms, intent
from follows.web.pages import flash
from follows.web.request import request
from follows.web.responses import html_response, json_response, redirect_to
from follows.web.urls import local_path, way_back

_STATUSES = {
    Malformed: 400,
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Gone: 410,
    PreconditionFailed: 412,
    TooLarge: 413,
    Invalid: 422,
    TooMany: 429,
}
# For what Werkzeug refuses. Python's own phrases change from one version to the next.
_CODES = {
    404: "not-found",
    405: "method-not-allowed",
    412: "precondition-failed",
    416: "requested-range-not-satisfiable",
}
_HOW_TO_GET_A_KEY = (
    " Send a key as `Authorization: Bearer KEY`. Make a personal key at {keys}, "
    "or a service key with `follows key create NAME`."
)


class FieldError(Struct):
    field: str
    message: str
    code: str


class ProblemDetails(Struct):
    """An error. `code` is stable. A 422 has `errors`, and a 410 from /events has `position`."""

    type: str
    title: str
    status: int
    detail: str
    code: str
    errors: list[FieldError] | UnsetType = UNSET
    position: int | UnsetType = UNSET


def install(app: Flask) -> None:
    app.register_error_handler(Problem, _from_a_problem)
    app.register_error_handler(HTTPException, _from_werkzeug)
    # Flask turns any other error into this one, after the debugger and its signal have had it.
    app.register_error_handler(InternalServerError, _from_a_bug)
    log.addFilter(_keep_the_path_out)


def status_of(problem: Problem) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(problem, kind)), 503)


def show_again(endpoint: str, path: dict[str, Any], problem: Problem) -> Response:
    """The page of a refused form, with what was typed and the reason."""
    request.problem = problem
    page: Any = current_app.view_functions[endpoint]
    try:
        response: Response = page(**path)
    except Problem:
        return _answer(problem, status_of(problem))
    response.status_code = status_of(problem)
    if isinstance(problem, TooMany):
        response.headers["Retry-After"] = str(problem.retry_after)
    return response


def _from_a_problem(problem: Problem) -> Response:
    if request.answer == "page" and _is_from_a_stale_page(problem) and (back := way_back("")):
        return redirect_to(urls.as_ones_own(back), problem.message)
    if problem.code == "csrf" and request.answer == "page" and (form := _form_to_send_again()):
        return show_again(form, request.view_args or {}, problem)
    return _answer(problem, status_of(problem))


def _is_from_a_stale_page(problem: Problem) -> bool:
    """Whether someone else has signed in since the page was drawn, or whom it named has gone."""
    if problem.code == "csrf":
        return csrf.is_for_someone_else()
    return problem.code == "user-not-found" and request.method not in ("GET", "HEAD")


def _form_to_send_again() -> str:
    """Never one that another site, or another user, has filled in."""
    if csrf.is_for_someone_else():
        return ""
    if request.headers.get("Origin", request.site_origin) != request.site_origin:
        return ""
    declared = getattr(current_app.view_functions[request.endpoint or ""], "endpoint", None)
    return declared.form if declared else ""


def _from_werkzeug(error: HTTPException) -> Response | HTTPException:
    if isinstance(error, RequestRedirect):
        return error
    status = error.code or 400
    code = _CODES.get(status, "bad-request")
    problem = Problem(code, str(error.description))
    if status == 404:
        problem.message = _("There is nothing at this address.")
    elif isinstance(error, RequestEntityTooLarge):
        problem = bodies.too_large(request.max_content_length)
    elif request.answer != "json":
        problem.message = _("This address cannot be used in this way.")
    response = _answer(problem, status)
    if isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response


def _keep_the_path_out(record: logging.LogRecord) -> bool:
    """Flask logs a bug with the request's path, which may hold a one-time link."""
    if record.exc_info and has_request_context() and f" {request.path} " in record.getMessage():
        record.msg, record.args = "%s %s failed", (request.method, request.endpoint)
    return True


def _from_a_bug(_error: InternalServerError) -> Response:
    return _answer(Problem("internal-error", _("Something went wrong on our side.")), 500)


def _answer(problem: Problem, status: int) -> Response:
    if request.answer == "json":
        response = json_response(
            _details(problem, status), status, mimetype="application/problem+json"
        )
    elif status == 401 and problem.code != "wrong-credentials":
        return _to_sign_in(problem)
    elif request.answer == "partial":
        response = html_response("_problem.html", status, problem=problem)
        response.headers.update({"HX-Retarget": "#status", "HX-Reswap": "innerHTML"})
        if problem.code == "csrf" or _is_from_a_stale_page(problem):
            # Only a new page has a token that works, and agrees with itself.
            flash.leave(problem.message)
            back = way_back()
            own = urls.as_ones_own(back) if csrf.is_for_someone_else() else back
            response.headers.update({"HX-Refresh": "true"} if own == back else {"HX-Redirect": own})
    else:
        response = html_response(
            "problem.html", status, problem=problem, status=status, back=way_back("")
        )
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response.headers["Retry-After"] = str(
            problem.retry_after if isinstance(problem, TooMany) else 1
        )
    return response


def _details(problem: Problem, status: int) -> ProblemDetails:
    detail = problem.message
    if status == 401:
        detail += _HOW_TO_GET_A_KEY.format(keys=url_for("credentials.list_keys"))
    details = ProblemDetails("about:blank", HTTPStatus(status).phrase, status, detail, problem.code)
    details.position = problem.details.get("position", UNSET)
    if isinstance(problem, Invalid):
        details.errors = [
            FieldError(e.field, e.message, e.code) for e in (problem, *problem.others)
        ]
    return details


def _to_sign_in(problem: Problem) -> Response:
    asked_for_a_page = request.answer == "page" and request.method == "GET"
    back = urls.as_ones_own(urls.here_with_query() if asked_for_a_page else way_back())
    # A host whose login lasts leads straight back, and then there is nothing to tell.
    through_a_host = bool(current_settings().sign_in_url)
    message = problem.message if problem.code == "session-expired" and not through_a_host else ""
    followee = request.form.get("followee_id", "")
    if request.endpoint == "follows.follow" and followee.isdecimal():
        onward = local_path(request.values.get("next", ""), back)
        back = intent.remember(user_ids.resolve(followee, "followee_id"), onward)
    elif request.method not in ("GET", "HEAD") and through_a_host:
        held_forms.hold(back)
    elif request.method not in ("GET", "HEAD"):
        message = _("Your session has ended, so nothing was changed. Sign in, and try again.")
    return redirect_to(url_for("sessions.sign_in_form", next=back), message)
