"""A refused form is shown again, with what was typed and the reason."""

from typing import Any

from flask import Response, current_app

from follows.errors import Invalid, Problem, TooMany, Unauthenticated
from follows.web.errors import status_of
from follows.web.request import request

_ABOUT_THE_FORM = ("suspended", "too-large", "last-admin")


def can_be_put_right(problem: Problem) -> bool:
    if request.answer != "page":
        return False
    if isinstance(problem, Unauthenticated):
        return problem.code == "wrong-credentials"
    return isinstance(problem, Invalid | TooMany) or problem.code in _ABOUT_THE_FORM


def show_again(endpoint: str, path: dict[str, Any], problem: Problem) -> Response:
    request.problem = problem
    page: Any = current_app.view_functions[endpoint]
    response: Response = page(**path)
    response.status_code = status_of(problem)
    if isinstance(problem, TooMany):
        response.headers["Retry-After"] = str(problem.retry_after)
    return response


def field_error(name: str) -> str:
    problem = request.problem
    faults = (problem, *problem.others) if isinstance(problem, Invalid) else ()
    return next((fault.message for fault in faults if fault.field == name), "")
