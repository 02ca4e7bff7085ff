"""What is remembered while a host makes one of its pages, so that 50 buttons cost no 50 reads.

In Flask, and inside `one_request`, that lasts until the request ends. Elsewhere nothing says when
a request ends, so it lasts for a few seconds, and serves only buttons and links.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from flask import has_request_context, request

if TYPE_CHECKING:
    from follows.hosting.people import Found
    from follows.hosting.site import HostedSite

SECONDS = 5
MOST_PEOPLE = 10_000

_IN_THE_ENVIRON = "follows.host_page"
_current: ContextVar["HostPage | None"] = ContextVar("host_page", default=None)


class HostPage:
    def __init__(self, *, is_request: bool) -> None:
        self.is_request = is_request
        # The root of the site whose script the page has.
        self.script_from: str | None = None
        # The sites that were out of reach. The page waits for each only once.
        self.given_up: set[HostedSite] = set()
        self.found: dict[HostedSite, Found] = {}
        self.expires_at = time.monotonic() + SECONDS

    def give_up_on(self, site: "HostedSite") -> None:
        """The wait may have outlasted the page's seconds, so they begin again."""
        self.given_up.add(site)
        self.expires_at = time.monotonic() + SECONDS


def current() -> HostPage:
    page = _current.get()
    if has_request_context() and not (page and page.is_request):
        page = request.environ.setdefault(_IN_THE_ENVIRON, HostPage(is_request=True))
    is_old = page is None or time.monotonic() > page.expires_at
    if page is None or (is_old and not page.is_request):
        _current.set(page := HostPage(is_request=False))
    elif is_old:
        # A request can stream for hours, or stand around a whole background job.
        page.found, page.expires_at = {}, time.monotonic() + SECONDS
    return page


@contextmanager
def one_request() -> Iterator[None]:
    token = _current.set(HostPage(is_request=True))
    try:
        yield
    finally:
        _current.reset(token)


def forget() -> None:
    """A request to the site's own pages may change anyone's counts."""
    current().found.clear()
