"""A webhook's URL, which may hold credentials: no message here quotes it."""

import re
from urllib.parse import quote, urlsplit

from follows.errors import Invalid

LONGEST = 2000

_KEPT_AS_TYPED = "%/?:@!$&'()*+,;="


def checked(typed: str) -> str:
    """Returns the URL as it is stored: percent-encoded, and without its fragment."""
    try:
        url = urlsplit(typed.strip())
        readable = url.port != 0 and not re.search(r"[\s\\\x00-\x1f\x7f]", url.hostname or "")
    except ValueError:
        readable = False
    if not readable:
        message = (
            "The URL's host or port cannot be read. "
            "In a password, percent-encode any `/`, `?` or `#`."
        )
        raise Invalid("url", "invalid", message)
    if url.scheme not in ("http", "https") or not url.hostname:
        raise Invalid("url", "invalid", "The URL must start with http:// or https:// and a host.")
    target = quote(url.path + (url.query and f"?{url.query}"), _KEPT_AS_TYPED)
    stored = f"{url.scheme}://{url.netloc}{target}"
    if len(stored) > LONGEST:
        raise Invalid("url", "too-long", f"The URL can have at most {LONGEST:,} characters.")
    return stored


def shown(stored: str) -> str:
    """Returns the URL without its user, password and query."""
    url = urlsplit(stored)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}{url.query and '?…'}"
