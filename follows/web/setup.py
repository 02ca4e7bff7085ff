"""Puts the web layer on an app."""

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter

from follows.catalogues import Languages
from follows.common import clock
from follows.settings import Settings
from follows.web import errors
from follows.web.api.user_ids import ExternalIdConverter, UserConverter
from follows.web.auth import gate
from follows.web.bodies import MOST_BODY_BYTES
from follows.web.middleware import Middleware
from follows.web.pages import templating
from follows.web.paths import Paths
from follows.web.request import Request
from follows.web.views import (
    admin,
    batches,
    blocks,
    credentials,
    delegation,
    docs,
    embed,
    events,
    follows,
    home,
    jobs,
    lists,
    mutes,
    operations,
    people,
    portraits,
    relationships,
    reports,
    requests,
    sessions,
    suggestions,
    suspended,
    transfer,
    upserts,
    users,
)

# In the order of /docs.
_VIEWS = (
    users, follows, lists, relationships, batches, people, upserts, delegation, requests, blocks,
    mutes, suggestions, home, portraits, transfer, events, jobs, reports, sessions, credentials,
    suspended, embed, admin, operations, docs,
)  # fmt: skip


class RowIdConverter(BaseConverter):
    """Short enough for a 64-bit column. Anything else is a 404."""

    regex = "[0-9]{1,18}"

    def to_python(self, value: str) -> int:
        return int(value)


def install(app: Flask, settings: Settings, secret_key: str) -> None:
    app.extensions["follows.secret_key"] = secret_key
    app.extensions["follows.languages"] = Languages(settings.language, settings.locale_dir)
    app.request_class = Request
    app.config.update(
        MAX_FORM_MEMORY_SIZE=MOST_BODY_BYTES,
        MAX_FORM_PARTS=5000,
        SEND_FILE_MAX_AGE_DEFAULT=365 * clock.DAY,
    )
    app.url_map.converters.update(
        user=UserConverter, id=RowIdConverter, external=ExternalIdConverter
    )
    app.url_map.merge_slashes = False
    app.url_map.redirect_defaults = False
    templating.install(app, settings.templates_dir)
    errors.install(app)
    app.before_request(gate.admit)
    for views in _VIEWS:
        app.register_blueprint(views.bp)

    wsgi_app = Middleware(
        Paths(app.wsgi_app, app.url_map, settings.public_path),
        settings,
        lambda: app.extensions["follows.worker"].start(),
    )
    hops = settings.trusted_proxies
    app.wsgi_app = ProxyFix(wsgi_app, x_for=hops, x_proto=hops) if hops else wsgi_app  # type: ignore[method-assign]
