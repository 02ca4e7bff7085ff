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


class Address(NamedTuple):
    user: str
    host: str | None


def parse(entry: str) -> Address | None:
    for form in _FORMS:
        if match := form.fullmatch(entry.strip().lower()):
            return Address(match["user"], match["host"])
    return None
