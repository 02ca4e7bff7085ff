"""The options after the ? of a database URL.

Hosting providers print them for many drivers, in as many spellings. They are translated, and
one that is not known goes to the driver, which takes it or refuses it by name.
"""

import ssl
from collections.abc import Mapping
from typing import Any

from sqlalchemy import URL
from sqlalchemy.util import asbool

CONNECT_SECONDS = 2

# These steer the pools of other drivers, and say nothing about the connection itself.
_FOR_OTHER_DRIVERS = frozenset(
    {"connection_limit", "pgbouncer", "pool_timeout", "reconnect", "supa", "uselibpqcompat"}
)

# libpq's names, from the weakest to the strictest, each with its other spellings.
_TLS_MODES = {
    "disable": ("disabled", "false", "0", "no", "off"),
    "prefer": ("preferred", "allow"),
    "require": ("required", "true", "1", "yes", "on", "no-verify", "skip-verify"),
    "verify-ca": ("verify_ca",),
    "verify-full": ("verify_identity",),
}
_MODE_OPTIONS = ("ssl", "sslmode", "ssl-mode", "ssl_mode", "tls", "usessl")
# Switches of MySQL's drivers, and the mode that each asks for when it is true.
_CHECKS = {
    "ssl_verify_cert": "verify-ca",
    "verifyservercertificate": "verify-ca",
    "ssl_verify_identity": "verify-full",
    "ssl_check_hostname": "verify-full",
}
_FILE_OPTIONS = {"ssl-ca": "ssl_ca", "ssl-cert": "ssl_cert", "ssl-key": "ssl_key"}


def translated(url: URL) -> URL:
    """Raises ValueError, with words that go after the name of the setting."""
    options = {
        name: values[-1]
        for name, values in url.normalized_query.items()
        if name not in _FOR_OTHER_DRIVERS
    }
    if not options.get("connect_timeout", "0").isdecimal():
        raise ValueError("must give connect_timeout in whole seconds")
    if url.get_backend_name() == "mysql":
        return url.set(query=_for_pymysql(options))
    if modes := _take_modes(options):
        options["sslmode"] = _strictest(modes)
    # libpq takes a list of servers as repeated options.
    servers = {name: url.query[name] for name in ("host", "port") if name in url.query}
    return url.set(query={**options, **servers})


def connect_arguments(url: URL) -> dict[str, Any]:
    """For the URL of a server, once it is translated. They win over its options."""
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    seconds = int(options.get("connect_timeout", 0)) or CONNECT_SECONDS
    if url.get_backend_name() == "postgresql":
        return {"connect_timeout": seconds, "client_encoding": "utf8"}
    mode = options.get("ssl", "prefer")
    return {
        "connect_timeout": seconds,
        "charset": "utf8mb4",
        "ssl_disabled": mode == "disable",
        # With a context, PyMySQL insists on TLS. With none, it uses TLS if the server offers it.
        "ssl": None if mode in ("disable", "prefer") else _tls_context(mode, options),
    }


def _for_pymysql(given: Mapping[str, str]) -> dict[str, str]:
    """Leaves one option for the mode, `ssl`. PyMySQL would take any text, even "false", as true."""
    options = {_FILE_OPTIONS.get(name, name): value for name, value in given.items()}
    checks = {
        name.lower(): _take_switch(options, name) for name in given if name.lower() in _CHECKS
    }
    modes = _take_modes(options) + [_CHECKS[name] for name, on in checks.items() if on]
    if "ssl_disabled" in options and _take_switch(options, "ssl_disabled"):
        modes.append("disable")

    if "disable" not in modes and options.keys() & {"ssl_ca", "ssl_capath"}:
        # Whoever names an authority wants it used: in full, unless the URL says how far.
        declined = {_CHECKS[name] for name, on in checks.items() if not on}
        if "verify-ca" in declined:
            modes.append("require")
        else:
            modes.append("verify-ca" if declined or modes else "verify-full")
    elif "disable" not in modes and options.keys() & {"ssl_cert", "ssl_key", "ssl_cipher"}:
        modes.append("require")
    return options | ({"ssl": _strictest(modes)} if modes else {})


def _take_modes(options: dict[str, str]) -> list[str]:
    modes = []
    for name in [name for name in options if name.lower() in _MODE_OPTIONS]:
        word = options.pop(name).lower()
        found = [mode for mode, others in _TLS_MODES.items() if word in (mode, *others)]
        if not found:
            raise ValueError(f"must give {name} as one of {', '.join(_TLS_MODES)}")
        modes += found
    return modes


def _take_switch(options: dict[str, str], name: str) -> bool:
    try:
        return asbool(options.pop(name))
    except ValueError:
        raise ValueError(f"must give {name} as true or false") from None


def _strictest(modes: list[str]) -> str:
    if "disable" in modes and len(set(modes)) > 1:
        raise ValueError("has options that turn TLS both on and off")
    return max(modes, key=list(_TLS_MODES).index)


def _tls_context(mode: str, options: Mapping[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(
            cafile=options.get("ssl_ca"), capath=options.get("ssl_capath")
        )
        if "ssl_cert" in options:
            context.load_cert_chain(
                options["ssl_cert"], options.get("ssl_key"), options.get("ssl_key_password", "")
            )
        if "ssl_cipher" in options:
            context.set_ciphers(options["ssl_cipher"])
    except OSError as error:
        named = [f"{name}={options[name]}" for name in _FILE_OPTIONS.values() if name in options]
        raise ValueError(f"{', '.join(named) or 'TLS'}: {error.strerror or error}") from None
    # The certificates that MySQL makes for itself fail the strict checks of Python 3.13.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = mode == "verify-full"
    if mode == "require":
        context.verify_mode = ssl.CERT_NONE
    return context
