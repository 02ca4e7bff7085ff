"""A webhook's URL, which may hold credentials: no message here quotes it."""

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from follows.errors import Invalid

LONGEST = 2000


def checked(typed: str) -> str:
    try:
        url = parse_url(typed.strip())._replace(fragment=None)
    except LocationParseError:
        message = (
            "The URL's host or port cannot be read. "
            "In a password, percent-encode any `/`, `?` or `#`."
        )
        raise Invalid("url", "invalid", message) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise Invalid("url", "invalid", "The URL must start with http:// or https:// and a host.")
    if len(url.url) > LONGEST:
        raise Invalid("url", "too-long", f"The URL can have at most {LONGEST:,} characters.")
    return url.url


def shown(stored: str) -> str:
    """Without the user, the password and the query."""
    url = parse_url(stored)
    return Url(url.scheme, None, url.host, url.port, url.path, url.query and "…").url
