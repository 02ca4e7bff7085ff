"""One sentence for the page that follows a redirect. Signed, so that it is always our own."""

from itsdangerous import BadData, URLSafeSerializer

from follows import clock
from follows.web.auth import cookies


def leave(message: str) -> None:
    cookies.write("flash", _serializer().dumps(message), clock.MINUTE)


def take() -> str:
    if not (signed := cookies.read("flash")):
        return ""
    cookies.clear("flash")
    try:
        return str(_serializer().loads(signed))
    except BadData:
        return ""


def _serializer() -> URLSafeSerializer:
    return URLSafeSerializer(cookies.secret_key(), salt="flash")
