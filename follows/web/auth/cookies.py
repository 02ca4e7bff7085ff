"""The site's three cookies. Over HTTPS they get the __Host- prefix, which no subdomain can set."""

from typing import Literal

from flask import Response, after_this_request, current_app

from follows.settings import current_settings
from follows.web.request import request

Name = Literal["session", "visitor", "flash"]


def read(name: Name) -> str:
    return request.cookies.get(_full(name), "")


def write(name: Name, value: str, max_age: int | None = None) -> None:
    @after_this_request
    def add(response: Response) -> Response:
        secure = current_settings().secure
        response.set_cookie(
            _full(name), value, max_age, secure=secure, httponly=True, samesite="Lax"
        )
        return response


def clear(name: Name) -> None:
    write(name, "", 0)


def secret_key() -> str:
    key: str = current_app.extensions["follows.secret_key"]
    return key


def _full(name: Name) -> str:
    return f"__Host-{name}" if current_settings().secure else name
