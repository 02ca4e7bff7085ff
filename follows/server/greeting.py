"""What `serve` prints once it is listening, and what a new site logs under another server."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from flask import Flask

from follows.accounts import operator, roles
from follows.cache import markers, private_server
from follows.cache.helper import current_cache
from follows.common.logs import log
from follows.db import engines
from follows.server.address import Address
from follows.settings import Settings, current_settings


def compose(asked: Settings, address: Address) -> str:
    """`asked` holds the settings as they were before a private Redis was looked for."""
    site = asked.public_url or address.url
    listening = f", listening on {address.url}" if asked.public_url else ""
    facts = {
        "Database": engines.describe(engines.database_url(asked)),
        "Redis": _redis(asked),
        "Demo": "made-up people; sign in as anyone with one click" if asked.demo else "",
        "API": _api(asked, site),
        "Reference": f"{site}/docs",
        "Admin": "" if asked.demo or roles.site_has_admin() else _first_admin(site),
    }
    lines = [f"Follows is serving at {site}{listening}"]
    for label, fact in facts.items():
        if fact:
            lines.append(f"  {label + ':':11}" + fact.replace("\n", "\n" + " " * 13))
    return "\n".join(lines)


def log_first_steps(app: Flask) -> None:
    with app.app_context():
        if not roles.site_has_admin():
            log.info("This site has no admin yet. %s", _how_to_make_an_admin())
            log.info("For a key to the API, run: %s key create my-app", _program())


def _redis(asked: Settings) -> str:
    cache = current_cache()
    if cache is None:
        return f"not in use, so reads come from SQL ({_why_no_redis(asked)})"
    if asked.redis_url is None:
        return "in use (a private server)"
    # A password may stand before the host or in the query.
    where = re.sub("//.*@", "//", (current_settings().redis_url or "").partition("?")[0])
    if markers.read(cache.client, 0):
        return f"in use ({where})"
    return f"not answering at {where}, so reads come from SQL until it does"


def _why_no_redis(asked: Settings) -> str:
    if asked.redis_url == "":
        return "turned off"
    if not engines.sqlite_path(engines.database_url(asked)):
        return "REDIS_URL is not set"
    if program := private_server.installed_program():
        return f"{program} did not start"
    return "no redis-server or valkey-server on PATH"


def _api(settings: Settings, site: str) -> str:
    call = f"""curl {site}/users -d '{{"name": "Ada"}}'"""
    if settings.open_api:
        return f"open API mode is on: creating users and following need no key\n{call}"
    return f'KEY=$({_program()} key create my-app)\n{call} -H "Authorization: Bearer $KEY"'


def _first_admin(site: str) -> str:
    # Logs are kept and passed around, and whoever has this link has the site.
    if current_settings().sign_in_url or not sys.stdout.isatty():
        return f"none yet. {_how_to_make_an_admin()}"
    link = operator.first_admin_link()
    return f"none yet. This link makes one; it works once, within an hour:\n{site}{link.path}"


def _how_to_make_an_admin() -> str:
    if current_settings().sign_in_url:
        return f"To make one of your users an admin: {_program()} user role HANDLE admin"
    return f"For a one-time link that makes one, run: {_program()} user first-admin"


def _program() -> str:
    """What to type to run a command of this installation, which may not be on PATH."""
    started = Path(sys.argv[0]).absolute()
    if started.name == "follows":
        return _shortest_name(started)
    return f"{_shortest_name(Path(sys.executable))} -m follows"


def _shortest_name(program: Path) -> str:
    if shutil.which(program.name) == str(program):
        return program.name
    below_here = Path.cwd() in program.parent.parents
    return shlex.quote(str(program.relative_to(Path.cwd()) if below_here else program))
