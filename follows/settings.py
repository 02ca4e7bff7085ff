"""Typed settings, read from the environment. A wrong one stops start-up and is named."""

import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args
from urllib.parse import urlsplit

from flask import current_app

from follows.errors import SetupError

ServerAddress = tuple[str, int]
Feature = Literal["private", "bells", "mutes", "discovery", "reports"]


@dataclass(frozen=True)
class Settings:
    data_dir: Path = field(default_factory=lambda: Path("instance").resolve())
    database_url: str = ""
    # None leaves room for a private server; the empty string means no Redis.
    redis_url: str | None = None
    public_url: str = ""
    # None counts as 0, except that a server with an https address asks for the number.
    trusted_proxies: int | None = None
    cors_origins: frozenset[str] = frozenset()
    daily_follow_limit: int = 400
    following_limit: int = 7500
    following_ratio: float = 1.1
    hourly_sign_up_limit: int = 20
    write_limit: int = 300
    open_api: bool = False
    access_log: bool = False
    demo: bool = False
    allowed_hosts: frozenset[str] = frozenset()
    site_name: str = "Follows"
    logo_url: str = ""
    home_url: str = ""
    sign_out_url: str = ""
    stylesheet_url: str = ""
    templates_dir: Path | None = None
    profile_url: str = ""
    image_origins: frozenset[str] = frozenset()
    public_external_ids: bool = False
    # None means true where a host owns the accounts, and false elsewhere.
    members_only: bool | None = None
    language: str = "en"
    locale_dir: Path | None = None
    # With this, the host owns accounts.
    sign_in_url: str = ""
    # Inside a Flask app, which says who is signed in. `follows.host` sets it.
    mounted: bool = False
    disabled_features: Collection[Feature] = frozenset()
    # On PostgreSQL. The empty string leaves the choice to the server's search path.
    database_schema: str = ""

    def __new__(cls, *positional: Any, **named: Any) -> Self:
        """Notes which fields were given, which their values alone cannot tell."""
        settings = super().__new__(cls)
        first = [one.name for one in fields(cls)][: len(positional)]
        vars(settings)["_given"] = {*first, *named}
        return settings

    def __post_init__(self) -> None:
        """These are checked here, so that `Settings(...)` is checked as the variables are."""
        if unknown := sorted(set(self.disabled_features) - set(get_args(Feature))):
            raise SetupError(
                f"FOLLOWS_DISABLED_FEATURES must list some of {', '.join(get_args(Feature))}, "
                f"not {unknown[0]!r}."
            )
        if not re.fullmatch("((?!pg_)[a-z_][a-z0-9_]{0,62})?", self.database_schema):
            raise SetupError(
                "FOLLOWS_DATABASE_SCHEMA must be a name such as follows: up to 63 of a-z, 0-9 "
                f"and _, with no digit or pg_ at the start, not {self.database_schema!r}."
            )

    def given(self) -> dict[str, Any]:
        """The fields that were chosen, also where the choice equals the default."""
        values = {name: getattr(self, name) for name in vars(self)["_given"]}
        if len(values) < len(fields(self)):
            return values
        # `dataclasses.replace` passes every field, so there only a difference shows a choice.
        defaults = Settings()
        return {name: value for name, value in values.items() if value != getattr(defaults, name)}

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        values: dict[str, Any] = {}
        for variable, (name, parse) in VARIABLES.items():
            text = environment.get(variable)
            if text is None or (not text.strip() and name != "redis_url"):
                continue
            try:
                values[name] = parse(text.strip())
            except ValueError as error:
                raise SetupError(f"{variable} {error}.") from None
        return cls(**values)

    def require_proxy_count(self) -> None:
        """Follows speaks no TLS itself, so an https address means that a proxy stands in front."""
        if self.secure and self.trusted_proxies is None:
            raise SetupError(
                "FOLLOWS_PUBLIC_URL is https, so set FOLLOWS_TRUSTED_PROXIES to the number of "
                "proxies that add to X-Forwarded-For, usually 1. Otherwise all visitors would "
                "count as one address, and share its limits. Use 0 if there is no such proxy."
            )

    @property
    def secure(self) -> bool:
        return self.public_url.startswith("https:")

    @cached_property
    def public_origin(self) -> str:
        return origin_of(self.public_url)

    @cached_property
    def public_path(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/")


def origin_of(url: str) -> str:
    """Empty for a path."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}" if parts.netloc else ""


def current_settings() -> Settings:
    settings: Settings = current_app.extensions["follows.settings"]
    return settings


def addresses(hosts: str, default_port: int) -> list[ServerAddress]:
    """From the part of a URL that names several servers: `one:3306,two,[::1]:3307`."""
    found = []
    for host in hosts.split(","):
        match = re.fullmatch(r"(?:([\w.-]+)|\[([\w:.%]+)\])(?::([0-9]+))?", host)
        if not match or not 0 < (port := int(match[3] or default_port)) < 65536:
            raise ValueError("must list hosts as one:1234,two:1234")
        found.append((match[1] or match[2], port))
    return found


def _whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise ValueError(f"must be a whole number from 0 to 999999999, not {text!r}")
    return int(text)


def _ratio(text: str) -> float:
    try:
        ratio = float(text)
    except ValueError:
        ratio = math.nan
    if not 0 <= ratio <= 1000:
        raise ValueError(f"must be a number from 0 to 1000, such as 1.1, not {text!r}")
    return ratio


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {text!r}")
    return text.lower() in ("1", "true", "yes", "on")


def _origin(text: str) -> str:
    """As a browser writes it: lower case, and no default port."""
    try:
        url = urlsplit(text.lower())
        port = url.port
        valid = url.scheme in ("http", "https") and url.hostname and url.path in ("", "/")
    except ValueError:
        valid = False
    if not valid or url.query or url.fragment or "@" in url.netloc or "*" in text:
        raise ValueError("must be a scheme and host with no path, such as https://app.example.com")
    default_port = 443 if url.scheme == "https" else 80
    host = url.netloc.removesuffix(f":{port}") if port == default_port else url.netloc
    return f"{url.scheme}://{host}"


def _site_url(text: str) -> str:
    found = re.fullmatch(r"([^/]*//[^/]*)((?:/(?!\.+(?:/|$))[A-Za-z0-9._~-]+)*)/?", text)
    with suppress(ValueError):
        if found:
            return _origin(found[1]) + found[2]
    raise ValueError(
        "must be a scheme and host, and perhaps a plain path, such as https://example.com/social"
    )


def _link(text: str) -> str:
    if not re.fullmatch(r"(https?://[\w.:\[\]-]+(?:[/?#]\S*)?|/(?![/\\])\S*)", text, re.ASCII):
        raise ValueError(f"must start with https://, http:// or /, and have no space, not {text!r}")
    return text


def _profile_link(text: str) -> str:
    if set(re.findall("{.*?}", text)) - {"{external_id}", "{handle}"} or "{" not in text:
        raise ValueError("must hold {external_id} or {handle}, and nothing else in braces")
    return _link(text)


def _host_names(text: str) -> frozenset[str]:
    names = text.lower().replace(",", " ").split()
    try:
        return frozenset(addresses(name, 80)[0][0] for name in names)
    except ValueError:
        raise ValueError("must list host names, such as follows.internal, with no scheme") from None


def _existing_folder(text: str) -> Path:
    if not (folder := _folder(text)).is_dir():
        raise ValueError(f"must be a folder, but there is none at {folder}")
    return folder


def _folder(text: str) -> Path:
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError:
        raise ValueError(f"must be a folder, but {text!r} leads nowhere") from None


def _words(text: str) -> frozenset[str]:
    """A host's config may hold a list, which arrives here as Python prints it."""
    return frozenset(re.findall(r"""[^\s,'"()\[\]{}]+""", text.lower()))


def _origins(text: str) -> frozenset[str]:
    return frozenset(_origin(part) for part in text.replace(",", " ").split())


VARIABLES: dict[str, tuple[str, Callable[[str], object]]] = {
    "FOLLOWS_DATA_DIR": ("data_dir", _folder),
    "DATABASE_URL": ("database_url", str),
    "REDIS_URL": ("redis_url", str),
    # These two come later, so they win.
    "FOLLOWS_DATABASE_URL": ("database_url", str),
    "FOLLOWS_REDIS_URL": ("redis_url", str),
    "FOLLOWS_DATABASE_SCHEMA": ("database_schema", str),
    "FOLLOWS_DISABLED_FEATURES": ("disabled_features", _words),
    "FOLLOWS_PUBLIC_URL": ("public_url", _site_url),
    "FOLLOWS_TRUSTED_PROXIES": ("trusted_proxies", _whole_number),
    "FOLLOWS_CORS_ORIGINS": ("cors_origins", _origins),
    "FOLLOWS_DAILY_FOLLOW_LIMIT": ("daily_follow_limit", _whole_number),
    "FOLLOWS_FOLLOWING_LIMIT": ("following_limit", _whole_number),
    "FOLLOWS_FOLLOWING_RATIO": ("following_ratio", _ratio),
    "FOLLOWS_HOURLY_SIGN_UP_LIMIT": ("hourly_sign_up_limit", _whole_number),
    "FOLLOWS_WRITE_LIMIT": ("write_limit", _whole_number),
    "FOLLOWS_OPEN_API": ("open_api", _switch),
    "FOLLOWS_ACCESS_LOG": ("access_log", _switch),
    "FOLLOWS_ALLOWED_HOSTS": ("allowed_hosts", _host_names),
    "FOLLOWS_SITE_NAME": ("site_name", str),
    "FOLLOWS_LOGO_URL": ("logo_url", _link),
    "FOLLOWS_HOME_URL": ("home_url", _link),
    "FOLLOWS_STYLESHEET_URL": ("stylesheet_url", _link),
    "FOLLOWS_TEMPLATES_DIR": ("templates_dir", _existing_folder),
    "FOLLOWS_PROFILE_URL": ("profile_url", _profile_link),
    "FOLLOWS_IMAGE_ORIGINS": ("image_origins", _origins),
    "FOLLOWS_PUBLIC_EXTERNAL_IDS": ("public_external_ids", _switch),
    "FOLLOWS_MEMBERS_ONLY": ("members_only", _switch),
    "FOLLOWS_LANGUAGE": ("language", str),
    "FOLLOWS_LOCALE_DIR": ("locale_dir", _existing_folder),
    "FOLLOWS_SIGN_IN_URL": ("sign_in_url", _link),
    "FOLLOWS_SIGN_OUT_URL": ("sign_out_url", _link),
}
