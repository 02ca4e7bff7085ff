"""Typed settings, read from the environment. A wrong one stops start-up and is named."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import current_app

from follows.errors import SetupError

Address = tuple[str, int]


@dataclass(frozen=True)
class Settings:
    data_dir: Path = field(default_factory=lambda: Path("instance").resolve())
    database_url: str = ""
    # None leaves room for a private server; the empty string means no Redis.
    redis_url: str | None = None
    public_url: str = ""
    trusted_proxies: int = 0
    cors_origins: frozenset[str] = frozenset()
    daily_follow_limit: int = 400
    following_limit: int = 7500
    following_ratio: float = 1.1
    hourly_sign_up_limit: int = 20
    open_api: bool = False
    access_log: bool = False
    demo: bool = False

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        values: dict[str, Any] = {}
        for variable, (name, parse) in VARIABLES.items():
            text = environment.get(variable)
            if text is None or (not text.strip() and variable != "REDIS_URL"):
                continue
            try:
                values[name] = parse(text.strip())
            except ValueError as error:
                raise SetupError(f"{variable} {error}.") from None
        return cls(**values)

    @property
    def secure(self) -> bool:
        return self.public_url.startswith("https:")


def current_settings() -> Settings:
    settings: Settings = current_app.extensions["follows.settings"]
    return settings


def addresses(hosts: str, default_port: int) -> list[Address]:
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


def _folder(text: str) -> Path:
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError:
        raise ValueError(f"must be a folder, but {text!r} leads nowhere") from None


def _origins(text: str) -> frozenset[str]:
    return frozenset(_origin(part) for part in text.replace(",", " ").split())


VARIABLES: dict[str, tuple[str, Callable[[str], object]]] = {
    "FOLLOWS_DATA_DIR": ("data_dir", _folder),
    "DATABASE_URL": ("database_url", str),
    "REDIS_URL": ("redis_url", str),
    "FOLLOWS_PUBLIC_URL": ("public_url", _origin),
    "FOLLOWS_TRUSTED_PROXIES": ("trusted_proxies", _whole_number),
    "FOLLOWS_CORS_ORIGINS": ("cors_origins", _origins),
    "FOLLOWS_DAILY_FOLLOW_LIMIT": ("daily_follow_limit", _whole_number),
    "FOLLOWS_FOLLOWING_LIMIT": ("following_limit", _whole_number),
    "FOLLOWS_FOLLOWING_RATIO": ("following_ratio", _ratio),
    "FOLLOWS_HOURLY_SIGN_UP_LIMIT": ("hourly_sign_up_limit", _whole_number),
    "FOLLOWS_OPEN_API": ("open_api", _switch),
    "FOLLOWS_ACCESS_LOG": ("access_log", _switch),
}
