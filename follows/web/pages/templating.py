"""Gives templates their filters and functions."""

import hashlib
from functools import lru_cache
from pathlib import Path

from flask import Flask, url_for
from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader
from markupsafe import Markup

from follows import i18n
from follows.accounts import features, pictures, things
from follows.accounts.callers import Actor
from follows.accounts.sessions import MOST_UNREAD_COUNTED
from follows.common import clock
from follows.common.english import plural
from follows.common.paths import bundled
from follows.db.records import RANK, Window
from follows.graph import counting, private_lists
from follows.settings import current_settings
from follows.web import language, urls
from follows.web.auth import csrf, host, intent
from follows.web.pages import (
    charts,
    dropped_files,
    filters,
    flash,
    forms,
    header,
    relation_words,
    rows,
)
from follows.web.request import request
from follows.webhooks import endpoints

_STYLESHEETS = sorted(path.name for path in (bundled("static") / "css").glob("*.css"))


def install(app: Flask, own_folder: Path | None) -> None:
    if own_folder:
        # Under default/, a host's template can extend the one that it replaces.
        ours = FileSystemLoader(bundled("templates"))
        loaders = [FileSystemLoader(own_folder), PrefixLoader({"default": ours}), ours]
        app.jinja_loader = ChoiceLoader(loaders)
    # With no limit, the cache of templates needs no lock.
    app.jinja_options = {"cache_size": -1, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        number=lambda value: i18n.current().number(value),
        # For the admin pages, which stay English.
        plural=plural,
        initials=filters.initials,
        kind_name=filters.kind_name,
        kind_names=filters.kind_names,
        ago=lambda at: i18n.current().ago(at),
        day=lambda at: i18n.current().day(at),
        month=lambda at: i18n.current().month(at),
        bdi=filters.bdi,
        bold=filters.bold,
        iso=clock.iso,
        as_json=filters.as_json,
    )
    app.jinja_env.globals.update(
        _=lambda message, /, **values: i18n.current().html(message, **values),
        ngettext=lambda *forms, **values: i18n.current().counted_html(*forms, **values),
        pgettext=lambda context, message: i18n.current().html_in(context, message),
        translatable=i18n.translatable,
        language=i18n.current,
        language_names=lambda: language.of_the_site().names(),
        chosen_language=lambda: language.chosen_by(request.caller.user),
        is_suspended_here=host.is_suspended,
        asset=asset,
        stylesheets=stylesheets,
        csrf_token=csrf.token,
        take_flash=flash.take,
        field_error=forms.field_error,
        unshown_error=forms.unshown_error,
        typed=forms.typed,
        dropped_file=dropped_files.name_in,
        count_unread=header.unread,
        count_waiting=header.waiting,
        about_to_follow=intent.waiting,
        most_counted=counting.MOST_COUNTED,
        kinds_of_things=things.kinds,
        offers=features.is_on,
        own_relations=own_relations,
        offers_bell=offers_bell,
        here_with_query=urls.here_with_query,
        way_back=urls.way_back,
        here=urls.here,
        profile_url=urls.profile,
        portrait_url=urls.shown_portrait,
        page_at_the_host=urls.at_the_host,
        settings=current_settings,
        chart=charts.chart,
        plain_rows=rows.plain_rows,
        zip=zip,
        MOST_PICTURE_BYTES=pictures.MOST_BYTES,
        RANK=RANK,
        RELATIONS=relation_words.BY_NAME,
        MOST_UNREAD_COUNTED=MOST_UNREAD_COUNTED,
    )


def offers_bell() -> bool:
    """Follows sends no alerts itself, so the bell is offered only where a host can act on it."""
    settings = current_settings()
    can_be_heard = settings.demo or settings.sign_in_url or endpoints.any_exist()
    return bool(can_be_heard) and features.is_on("bells")


def own_relations(user_id: int) -> list[relation_words.Words]:
    """The lists that Settings shows. One that is turned off stays until the user has emptied it."""
    return [
        words
        for words in relation_words.BY_NAME.values()
        if features.is_on(words.relation.feature)
        or private_lists.of(words.relation, Actor(user_id), Window(1, counted=False)).entries
    ]


def asset(path: str) -> str:
    return _asset(path, request.script_root)


@lru_cache(256)
def _asset(path: str, _script_root: str) -> str:
    """The address changes with the content, so browsers may keep the file for good."""
    version = hashlib.sha256((bundled("static") / path).read_bytes()).hexdigest()[:10]
    return url_for("static", filename=path, v=version)


def stylesheets() -> Markup:
    return _stylesheets(request.script_root)


@lru_cache(16)
def _stylesheets(root: str) -> Markup:
    link = Markup('<link rel="stylesheet" href="{}">\n')
    return Markup().join(link.format(_asset(f"css/{name}", root)) for name in _STYLESHEETS)
