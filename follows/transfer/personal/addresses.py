"""The ways to write down an account: ada, @ada, ada@social.example, or a profile's address."""

import re
import unicodedata
from typing import NamedTuple

from follows.common import text

LONGEST = 400

_USER = r"(?P<user>\w[\w.-]*)"
_HOST = r"[\w.-]+(?::\d+)?"
# A site may live under a path.
_SITE = rf"(?:https?://)?(?P<site>{_HOST}(?:/[\w.~%-]+)*?)"
_PATTERNS = (
    # A spreadsheet keeps "@ada" from being a formula by an apostrophe before it.
    rf"'?(?:acct:|@)?{_USER}(?:@(?P<site>{_HOST}))?",
    rf"{_SITE}/(?:@|(?P<in_users>users/)){_USER}(?:/[a-z]*)?",
    # A profile as another server shows it.
    rf"https?://[^/\s]+/@{_USER}@(?P<site>{_HOST})/?",
)
_FORMS = [re.compile(pattern, re.IGNORECASE) for pattern in _PATTERNS]


class Address(NamedTuple):
    # A handle, or on this site also an id.
    user: str | int
    # None for this site.
    site: str | None


def parse(entry: str, own_site: str = "") -> Address | None:
    """`own_site` is a host and any path. There, /users/ is followed by an id, and not a name."""
    # Normalising a long run of accents takes quadratic time.
    if len(entry) > LONGEST:
        return None
    seen = (c for c in text.normalised(entry) if unicodedata.category(c) != "Cf")
    plain = "".join(seen).strip()
    for form in _FORMS:
        if match := form.fullmatch(plain):
            user, site = match["user"], match["site"] and match["site"].lower()
            if site != own_site:
                # Here a host's `Ivy` and `ivy` may be two people, and elsewhere they are one.
                return Address(user.lower() if site else user, site)
            is_id = match.groupdict().get("in_users") and re.fullmatch("[0-9]{1,19}", user)
            return Address(int(user) if is_id else user, None)
    return None
