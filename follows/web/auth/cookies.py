"""The site's cookies. Over HTTPS they get the __Host- prefix, which no subdomain can set."""

import secrets
from typing import Any, Literal
from urllib.parse import quote

from flask import Response, after_this_request, current_app, g
from itsdangerous import BadData, URLSafeSerializer

from follows.common import clock
from follows.settings import current_settings
from follows.web.request import request

Name = Literal[
    "session", "visitor", "flash", "intent", "known", "suspended", "renewal", "form", "language"
]


def read(name: Name) -> str:
    return request.cookies.get(full_name(name), "")


def write(name: Name, value: str, max_age: int | None = None) -> None:
    @after_this_request
    def add(response: Response) -> Response:
        secure = _is_secure()
        # Browsers take a __Host- cookie only for the whole host.
        path = "/" if secure else request.script_root or "/"
        response.set_cookie(
            full_name(name), value, max_age, path=path, secure=secure, httponly=True, samesite="Lax"
        )
        return response


def clear(name: Name) -> None:
    write(name, "", 0)


def visitor() -> str:
    """What tells this browser from others, signed in or not. It is made when first needed."""
    if not (value := read("visitor") or g.get("visitor")):
        value = g.visitor = secrets.token_urlsafe(16)
        write("visitor", value)
    return str(value)


def seal(name: Name, value: object, seconds: int) -> None:
    """Signed, so that what comes back is our own, and no older than this."""
    write(name, signer(name).dumps([clock.now() + seconds, value]), seconds)


def unseal(name: Name) -> Any:
    """None if it is missing, forged or too old."""
    if not (signed := read(name)):
        return None
    try:
        expires_at, value = signer(name).loads(signed)
    except BadData:
        return None
    return value if clock.now() < expires_at else None


def take(name: Name) -> Any:
    """A sealed value that serves once."""
    if read(name):
        clear(name)
    return unseal(name)


def signer(purpose: str) -> URLSafeSerializer:
    return URLSafeSerializer(secret_key(), salt=f"sealed {purpose}")


def secret_key() -> str:
    key: str = current_app.extensions["follows.secret_key"]
    return key


def full_name(name: Name) -> str:
    """Browsers share cookies between ports, so a plain name such as `session` is another app's."""
    own = f"follows{quote(request.script_root).replace('/', '.')}.{name}"
    return f"__Host-{own}" if _is_secure() else own


def _is_secure() -> bool:
    settings = current_settings()
    return settings.secure or (settings.mounted and request.is_secure)
