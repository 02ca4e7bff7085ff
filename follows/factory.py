"""The only place where the parts are wired together."""

from dataclasses import replace

from flask import Flask
from flask_migrate import Migrate

from follows.accounts import keys
from follows.cache import namespace, private_server
from follows.cache.helper import Cache
from follows.common import clock, logs
from follows.common.paths import bundled
from follows.db import engines, going_back, schema, site
from follows.db.database import Database
from follows.db.models import db
from follows.graph import requests, settling
from follows.moderation import bulk_jobs
from follows.moderation.signals import board
from follows.operations import data_folder
from follows.settings import Settings
from follows.web import language, setup
from follows.webhooks import standing
from follows.webhooks.sending import Dispatcher
from follows.worker import housekeeping, tallies, wal
from follows.worker.background import Chore, Worker

JOB_KINDS = (settling.SETTLE, requests.ACCEPT_ALL, bulk_jobs.RUN, bulk_jobs.UNDO)
CHORES = (
    Chore(1, tallies.catch_up),
    Chore(1, wal.keep_short),
    Chore(1, going_back.check_against_note),
    Chore(5, board.scan_if_due),
    Chore(20, keys.save_last_uses, in_every_process=True),
    Chore(10 * clock.MINUTE, housekeeping.sweep),
    Chore(10 * clock.MINUTE, standing.warn_of_unattended),
)


def create_app(settings: Settings | None = None, *, migrate: bool = True) -> Flask:
    """With `migrate` off, a schema that is behind is an error."""
    app = create_app_without_routes(settings, migrate=migrate)
    setup.add_routes(app)
    return app


def create_app_without_routes(settings: Settings | None, *, migrate: bool = True) -> Flask:
    """Compiling the routes takes most of the start, and a host's calls in Python need none."""
    if settings is None:
        settings = Settings.from_environment()
        settings.require_proxy_count()
    if settings.members_only is None:
        settings = replace(settings, members_only=bool(settings.sign_in_url))
    settings = _with_redis_decided(settings)
    app = create_bare_app(settings)
    with app.app_context():
        try:
            schema.ensure_current(migrate=migrate)
            secret_key = site.secret_key()
            cache = _cache(settings.redis_url) if settings.redis_url else None
        finally:
            # Start-up may have failed, or this process may only fork the ones that serve.
            db.engine.dispose()

    data_folder.hide_from_git(settings.data_dir)
    app.extensions["follows.cache"] = cache
    app.extensions["follows.dispatcher"] = dispatcher = Dispatcher(app)
    app.extensions["follows.worker"] = Worker(app, cache, JOB_KINDS, CHORES, [dispatcher])
    app.extensions["follows.secret_key"] = secret_key
    language.install(app, settings)
    return app


def create_bare_app(settings: Settings) -> Flask:
    """Knows where the database is, and has not touched it. For migrations and backups."""
    if not settings.mounted:
        logs.configure()
    url = engines.database_url(settings)
    app = Flask(
        "follows",
        template_folder=bundled("templates"),
        static_folder=bundled("static"),
        instance_path=str(settings.data_dir),
    )
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    try:
        app.config["SQLALCHEMY_ENGINE_OPTIONS"] = engines.engine_options(
            url, settings.database_schema
        )
        db.init_app(app)
    except (TypeError, ValueError) as error:
        raise engines.refused_option(error) from error
    Migrate(app, db, directory=str(bundled("migrations")))
    app.extensions["follows.settings"] = settings
    with app.app_context():
        app.extensions["follows.database"] = Database(db.engine, settings.database_schema)
    return app


def _cache(url: str) -> Cache:
    # Imported here, so that a site without Redis does not load its library.
    from follows.cache.client import Client

    client = Client(url)
    namespace.join(client)
    return Cache(client)


def _with_redis_decided(settings: Settings) -> Settings:
    if settings.redis_url is not None:
        return settings
    on_sqlite = engines.sqlite_path(engines.database_url(settings))
    found = private_server.running_url(settings.data_dir) if on_sqlite else ""
    return replace(settings, redis_url=found)
