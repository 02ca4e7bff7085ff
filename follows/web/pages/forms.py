"""A refused form is shown again, with what was typed and the reason."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from flask import Response, current_app

from follows.errors import Invalid, Problem, TooMany, Unauthenticated
from follows.web.errors import status_of
from follows.web.request import request

P = ParamSpec("P")


def form_of(show: str) -> Callable[[Callable[P, Response]], Callable[P, Response]]:
    """When a browser's form is refused, the view `show` gives its page again, with the reason."""

    def decorate(view: Callable[P, Response]) -> Callable[P, Response]:
        @wraps(view)
        def run(*args: P.args, **kwargs: P.kwargs) -> Response:
            try:
                return view(*args, **kwargs)
            except Problem as problem:
                if request.answer != "page" or not _can_be_put_right(problem):
                    raise
                request.problem = problem
                page: Any = current_app.view_functions[show]
                wanted = page.__code__.co_varnames[: page.__code__.co_argcount]
                response: Response = page(**{name: kwargs[name] for name in wanted})
                response.status_code = status_of(problem)
                if isinstance(problem, TooMany):
                    response.headers["Retry-After"] = str(problem.retry_after)
                return response

        return run

    return decorate


def _can_be_put_right(problem: Problem) -> bool:
    if isinstance(problem, Unauthenticated):
        return problem.code == "wrong-credentials"
    return isinstance(problem, Invalid | TooMany) or problem.code in (
        "suspended",
        "too-large",
        "last-admin",
    )
