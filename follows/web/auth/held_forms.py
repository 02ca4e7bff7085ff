"""A form that met an ended session waits in a cookie while the browser goes through the host.

It keeps its CSRF token, so only the person who filled it in can have it sent again.
"""

from urllib.parse import unquote

from flask import Response

from follows.common import clock
from follows.web import urls
from follows.web.auth import cookies, csrf
from follows.web.pages import dropped_files
from follows.web.request import request
from follows.web.responses import html_response, redirect_to

LIFETIME_SECONDS = 30 * clock.MINUTE
# By default, nginx takes 4 kB for all the headers of a reply.
_MOST_BYTES = 2000


def hold(back: str) -> None:
    """`back` is the page that the sign-in leads to. Of a large form, only the loss is noted."""
    if request.headers.get("Origin") != request.site_origin:
        return
    fields = [pair for pair in request.form.items(multi=True) if pair[0] != "csrf_token"]
    chosen = (field for field, file in request.files.items() if file)
    fields[:0] = [(dropped_files.PREFIX + field, dropped_files.name_in(field)) for field in chosen]
    if request.method != "POST":
        fields.append(("_method", request.method))
    held = [back, urls.here_with_query(), csrf.given_token(), fields]
    fits = len(cookies.signer("form").dumps(held)) <= _MOST_BYTES
    cookies.seal("form", held if fits else ["", "", "", []], LIFETIME_SECONDS)


def send_again() -> Response | None:
    """Call it when someone who is signed in opens a page. It gives a page that sends the form."""
    if not (held := cookies.take("form")):
        return None
    back, action, token, fields = held
    is_back = unquote(back.partition("?")[0]) == unquote(urls.here())
    if is_back and token == csrf.token():
        return html_response("sessions/send_again.html", action=action, fields=fields)
    return redirect_to(urls.here_with_query(), csrf.stale_page_message(token))
