"""Where the settings of a site inside a host come from."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from follows.errors import SetupError
from follows.settings import VARIABLES, Settings

# These say where the data is, so a test or a second site must not take them from the real site.
PLACES = (
    "FOLLOWS_DATA_DIR",
    "FOLLOWS_DATABASE_URL",
    "FOLLOWS_REDIS_URL",
)


def variables(config: Mapping[str, Any]) -> dict[str, str]:
    """The host's config wins over the environment. DATABASE_URL and REDIS_URL are the host's."""
    given = {**os.environ, **config}
    return {
        name: str(given[name])
        for name in VARIABLES
        if name.startswith("FOLLOWS_") and given.get(name) is not None
    }


def for_tests(found: dict[str, str], real: Mapping[str, str]) -> dict[str, str]:
    """Drops each place that the environment or the real site names, also if a config copied it.

    A config that shares the host's database or Redis copies DATABASE_URL or REDIS_URL.
    """

    def is_real(name: str, value: str) -> bool:
        hosts_own = os.environ.get(name.removeprefix("FOLLOWS_"))
        return name in PLACES and value in (os.environ.get(name), hosts_own, real.get(name))

    return {name: value for name, value in found.items() if not is_real(name, value)}


def for_a_second_site(found: dict[str, str], folder_name: str) -> dict[str, str]:
    """The places are the first site's. This one gets a folder inside that site's."""
    own = {name: value for name, value in found.items() if name not in PLACES}
    own.pop("FOLLOWS_DATABASE_SCHEMA", None)
    if first := found.get("FOLLOWS_DATA_DIR", "").strip():
        own["FOLLOWS_DATA_DIR"] = str(Path(first, folder_name))
    return own


def chosen(found: dict[str, str], settings: Settings | None, sign_in_url: str) -> dict[str, Any]:
    """The fields of `Settings`. What `settings` was given wins, and the variables set the rest."""
    given = settings.given() if settings else {}
    rest = {name: value for name, value in found.items() if VARIABLES[name][0] not in given}
    values = {"home_url": "/", **Settings.from_environment(rest).given(), **given}
    return values | {
        "redis_url": values.get("redis_url") or "",
        "sign_in_url": required_sign_in_url(found, settings, sign_in_url),
        "mounted": True,
    }


def required_sign_in_url(found: dict[str, str], settings: Settings | None, given: str) -> str:
    url = given or (settings and settings.sign_in_url) or found.get("FOLLOWS_SIGN_IN_URL", "")
    if not url.strip():
        raise SetupError('Follows needs sign_in_url=, such as "/login?next={next}".')
    return url.strip()


def without_places(chosen: dict[str, Any]) -> dict[str, Any]:
    """The same settings for a temporary site, which can reach none of the real site's data."""
    places = {VARIABLES[name][0] for name in PLACES}
    return {name: value for name, value in chosen.items() if name not in places} | {"redis_url": ""}


def checked_prefix(given: str) -> str:
    prefix = given.rstrip("/")
    if not re.fullmatch(r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+", prefix):
        raise SetupError(f"The prefix must be a plain path such as /social, not {given!r}.")
    return prefix
