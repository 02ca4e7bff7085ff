"""The filters and functions that templates may use."""

import hashlib
import re
import unicodedata
from collections.abc import MutableMapping
from functools import cache
from typing import Any

import msgspec
from flask import Flask
from flask.templating import Environment

from follows import clock
from follows.accounts.sessions import MOST_UNREAD_COUNTED
from follows.db.records import RANK
from follows.errors import Invalid
from follows.paths import bundled
from follows.settings import current_settings
from follows.web.auth import csrf
from follows.web.pages import charts, flash
from follows.web.request import request
from follows.web.responses import way_back

_FIRST_LETTERS = re.compile(r"([^\W_])\S*")
_UNITS = (("day", clock.DAY), ("hour", clock.HOUR), ("minute", clock.MINUTE))


class Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's chained mapping is walked on every import, which took a tenth of a page's time.
        return {**self.globals, **(d or {})}


def install(app: Flask) -> None:
    app.jinja_environment = Templates
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        number=number, plural=plural, initials=initials, ago=ago, day=day, iso=iso, as_json=as_json
    )
    app.jinja_env.globals.update(
        asset=asset,
        stylesheets=stylesheets,
        csrf_token=csrf.token,
        take_flash=flash.take,
        field_error=field_error,
        way_back=way_back,
        settings=current_settings,
        chart=charts.chart,
        zip=zip,
        RANK=RANK,
        MOST_UNREAD_COUNTED=MOST_UNREAD_COUNTED,
    )


def number(value: int) -> str:
    return f"{value:,}"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def initials(name: str) -> str:
    """The first letter of the first and the last word, or failing that the first symbol."""
    letters: list[str] = _FIRST_LETTERS.findall(name)
    if not letters:
        return name[:1]
    # Two wide or joining letters would not fit, or would read as a word.
    if len(letters) == 1 or unicodedata.category(letters[0]) == "Lo":
        return letters[0].upper()[0]
    return letters[0].upper()[0] + letters[-1].upper()[0]


def ago(at: int) -> str:
    seconds = clock.now() - at
    if seconds >= 30 * clock.DAY:
        return day(at)
    return next(
        (f"{plural(seconds // size, unit)} ago" for unit, size in _UNITS if seconds >= size),
        "just now",
    )


def day(at: int, with_day: bool = True) -> str:
    moment = clock.as_datetime(at)
    return f"{moment.day} {moment:%b %Y}" if with_day else f"{moment:%B %Y}"


def iso(at: int) -> str:
    return f"{clock.as_datetime(at):%Y-%m-%dT%H:%M:%SZ}"


def as_json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode()


@cache
def asset(path: str) -> str:
    """The address changes with the content, so browsers may keep the file for good."""
    version = hashlib.sha256((bundled("static") / path).read_bytes()).hexdigest()[:10]
    return f"/static/{path}?v={version}"


@cache
def stylesheets(folder: str = "css") -> list[str]:
    return [
        asset(f"{folder}/{path.name}")
        for path in sorted((bundled("static") / folder).glob("*.css"))
    ]


def field_error(name: str) -> str:
    problem = request.problem
    faults = (problem, *problem.others) if isinstance(problem, Invalid) else ()
    return next((fault.message for fault in faults if fault.field == name), "")
