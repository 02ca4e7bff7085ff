"""Puts the web layer on an app."""

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter

from follows.common import clock
from follows.settings import Settings
from follows.web import errors
from follows.web.api.user_ids import ExternalIdConverter, UserConverter
from follows.web.auth import gate
from follows.web.middleware import Middleware
from follows.web.pages import templating
from follows.web.paths import Paths
from follows.web.request import Request
from follows.web.views import (
    admin,
    batches,
    credentials,
    delegation,
    docs,
    embed,
    events,
    feeds,
    follows,
    home,
    jobs,
    languages,
    lists,
    one_sided,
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

# Within a topic, /docs lists the routes in this order.
_VIEWS = (
    users, follows, lists, feeds, relationships, batches, people, upserts, delegation, requests,
    suggestions, home, portraits, transfer, events, jobs, reports, sessions, credentials,
    languages, suspended, embed, admin, operations, docs,
)  # fmt: skip


class RowIdConverter(BaseConverter):
    """Matches a number that fits a 64-bit column, so that a longer one is a 404."""

    regex = "[0-9]{1,18}"

    def to_python(self, value: str) -> int:
        return int(value)


def add_routes(app: Flask) -> None:
    settings: Settings = app.extensions["follows.settings"]
    app.request_class = Request
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 365 * clock.DAY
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
    for blueprint in one_sided.blueprints:
        app.register_blueprint(blueprint)

    wsgi_app = Middleware(
        Paths(app.wsgi_app, app.url_map, settings.public_path),
        settings,
        lambda: app.extensions["follows.worker"].start(),
    )
    hops = settings.trusted_proxies
    app.wsgi_app = ProxyFix(wsgi_app, x_for=hops, x_proto=hops) if hops else wsgi_app  # type: ignore[method-assign]
