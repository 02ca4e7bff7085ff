"""Addresses that `url_for` alone does not give. All keep to the path that the site is under."""

import re
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from flask import current_app, url_for
from werkzeug.exceptions import HTTPException

from follows.accounts.typed_text import is_web_address
from follows.db.records import Card, Profile
from follows.provisioning import host_handles
from follows.settings import current_settings, origin_of
from follows.web.paths import SLASH
from follows.web.request import request

_NEEDS_NO_QUOTING = re.compile(r"[\w/@-]*", re.ASCII)


def absolute(path: str) -> str:
    return request.site_origin + path


def profile(card: Card) -> str:
    if card.handle:
        return url_for("users.show_by_handle", handle=card.handle)
    return url_for("users.show", user_id=card.id)


def portrait(card: Card) -> str | None:
    if card.portrait_version:
        return url_for("portraits.image", user_id=card.id, v=card.portrait_version)
    return card.portrait_url


def shown_portrait(card: Card) -> str | None:
    """None for one that is no address, or that the content security policy would block."""
    url = portrait(card)
    allowed = ("", request.site_origin, *current_settings().image_origins)
    return url if url and is_web_address(url) and origin_of(url).lower() in allowed else None


def at_the_host(user: Profile) -> str | None:
    """The host's own page for a user, if it has one."""
    if user.url:
        return user.url
    # The setting is the address of people's pages, where a thing's id leads nowhere.
    url = current_settings().profile_url if user.is_person else ""
    if "{handle}" in url and not host_handles.is_the_hosts(user):
        # At the host, this handle may be a stranger's.
        return None
    for name, value in (("{external_id}", user.external_id), ("{handle}", user.handle)):
        if name in url and not value:
            return None
        url = url.replace(name, quote(value or "", safe=""))
    return url or None


def here() -> str:
    """This request's path, as it stands in a link."""
    path = request.root_path + request.path
    if _NEEDS_NO_QUOTING.fullmatch(path):
        return path
    return quote(path, safe="/:@").replace(quote(SLASH), "%2F")


def here_with_query() -> str:
    return here() + (f"?{urlencode(list(request.args.items(multi=True)))}" if request.args else "")


def way_back(otherwise: str | None = None) -> str:
    """The page on this site that the request came from, or `otherwise`, or the home page."""
    otherwise = url_for("home.index") if otherwise is None else otherwise
    try:
        came_from = urlsplit(request.headers.get("HX-Current-URL") or request.referrer or "")
    except ValueError:
        return otherwise
    path, root = unquote(came_from.path), request.script_root
    if f"{came_from.scheme}://{came_from.netloc}" != request.site_origin:
        return otherwise
    # A refused form is shown again at the address that it was sent to, which may have no page.
    if not (path.startswith(root) and current_app.url_map.bind("").test(path[len(root) :], "GET")):
        return otherwise
    return local_path(came_from.path + (came_from.query and f"?{came_from.query}"), otherwise)


def as_ones_own(address: str) -> str:
    """Puts `me` in the address of a page that only its user may see, for whoever signs in next."""
    path, mark, query = address.partition("?")
    try:
        endpoint, values = current_app.url_map.bind("").match(path[len(request.script_root) :])
    except HTTPException:
        return address
    declared = getattr(current_app.view_functions[endpoint], "endpoint", None)
    if not (declared and declared.access == "user"):
        return address
    own: dict[str, Any] = {**values, "user_id": "me"}
    return url_for(endpoint, **own) + mark + query


def local_path(given: str, otherwise: str | None = None) -> str:
    """Browsers read //host and /\\host as other sites."""
    is_local = given.startswith("/") and given[1:2] not in ("/", "\\") and given.isprintable()
    if is_local and len(given) < 2000:
        return given
    return url_for("home.index") if otherwise is None else otherwise
