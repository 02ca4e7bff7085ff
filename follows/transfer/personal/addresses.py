"""The ways to write down an account: ada, @ada, ada@social.example, or a profile's address."""

import re
from typing import NamedTuple

_USER = r"(?P<user>\w[\w.-]*)"
_HOST = r"(?P<host>[\w.-]+(?::\d+)?)"
# A spreadsheet keeps "@ada" from being a formula by an apostrophe before it.
_FORMS = (
    re.compile(rf"'?(?:acct:|@)?{_USER}(?:@{_HOST})?"),
    re.compile(rf"(?:https?://)?{_HOST}/(?:@|users/){_USER}/?"),
    # A profile as another server shows it.
    re.compile(rf"https?://[^/\s]+/@{_USER}@{_HOST}/?"),
)
_BY_ID = re.compile(rf"(?:https?://)?{_HOST}/users/(?P<id>[0-9]{{1,18}})(?:/[a-z]*)?")


class Address(NamedTuple):
    user: str
    host: str | None


def own_user_id(entry: str, own_host: str) -> int | None:
    """On this site, what comes after /users/ is an id. On Mastodon it is a name."""
    match = _BY_ID.fullmatch(entry.strip().lower())
    return int(match["id"]) if match and match["host"] == own_host else None


def parse(entry: str) -> Address | None:
    for form in _FORMS:
        if match := form.fullmatch(entry.strip().lower()):
            return Address(match["user"], match["host"])
    return None
