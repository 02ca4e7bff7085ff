"""The request, with who sent it and which of the three answers it wants."""

import re
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal, cast

import flask
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from follows.accounts.callers import VISITOR, Caller
from follows.errors import Problem
from follows.settings import current_settings
from follows.web.bodies import MOST_BODY_BYTES, MOST_FIELDS, body_limit

Answer = Literal["json", "partial", "page"]


class Request(flask.Request):
    # Before version 3.1, Flask has no settings for these two.
    max_form_memory_size = MOST_BODY_BYTES
    max_form_parts = MOST_FIELDS

    caller: Caller = VISITOR
    # The cookie's value, if the caller is signed in by one.
    session_token: str = ""
    # What was wrong with the form that is being shown again.
    problem: Problem | None = None

    @cached_property
    def answer(self) -> Answer:
        environ = self.environ
        if "HTTP_AUTHORIZATION" in environ:
            return "json"
        if wanted := environ.get("HTTP_HX_REQUEST_TYPE"):
            return "partial" if wanted == "partial" else "page"
        if "HTTP_HX_REQUEST" in environ:
            # Before version 4, htmx marks only the requests that are for a whole page.
            whole = "HTTP_HX_BOOSTED" in environ or "HTTP_HX_HISTORY_RESTORE_REQUEST" in environ
            return "page" if whole else "partial"
        return "page" if _prefers_html(environ.get("HTTP_ACCEPT", "")) else "json"

    @property  # type: ignore[misc]
    def max_content_length(self) -> int:  # type: ignore[override]
        return body_limit(self.environ)

    @property
    def site_origin(self) -> str:
        return current_settings().public_origin or f"{self.scheme}://{self.host}"

    @property
    def address(self) -> str:
        """The address that throttles count by. In IPv6 it is the /64, which is one subscriber."""
        given = self.remote_addr or ""
        without_port = re.sub(r":[0-9]+$", "", given).strip("[]")
        # Some proxies add the client's port, which is another one for each connection.
        if not (address := _ip_address(given) or _ip_address(without_port)):
            return without_port
        if address.version == 4:
            return str(address)
        return str(address.ipv4_mapped or ip_network((address.packed, 64), strict=False))


# This is `flask.request` itself. The cast tells the type checker of the attributes above.
request = cast(Request, flask.request)


def _ip_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None


@lru_cache(256)
def _prefers_html(accept: str) -> bool:
    accepted = parse_accept_header(accept, MIMEAccept)
    return accepted.best_match(("application/json", "text/html")) == "text/html"
