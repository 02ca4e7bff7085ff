from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from sqlalchemy import URL

from follows.cache.helper import current_cache
from follows.cli.context import opened_site, site_settings
from follows.db import engines, schema
from follows.db.models import db
from follows.errors import SetupError
from follows.factory import create_app, create_bare_app
from follows.operations import backup
from follows.operations.later_changes import Carried
from follows.settings import Settings

_NATIVE_TOOLS = {
    "mysql": "mariadb-dump or mysqldump, and load the dump with mariadb or mysql",
    "postgresql": "pg_dump, and load the dump with pg_restore",
}


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
def backup_command(file: Path) -> None:
    """Copy the SQLite database to FILE, while it is in use.

    The copy holds password hashes and the secret key, so only its owner can read it.
    """
    live = _sqlite_file(site_settings())
    target = file.resolve()
    backup.save(live, target)
    click.echo(f"Backed up {live} to {target} ({target.stat().st_size:,} bytes).")


@click.command("restore")
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def restore_command(file: Path | None) -> None:
    """Put the backup FILE in place of the SQLite data, which is kept beside it.

    With no FILE, make a database that was restored with its own tools safe to serve.
    """
    carried = _put_back(site_settings(), file) if file else None
    if not file:
        _require_data(site_settings())
    with opened_site():
        if not file:
            backup.make_safe_to_serve()
        # If Redis is away, the worker does this when it finds the log has moved on.
        if cache := current_cache():
            cache.forget_everything()
    click.echo(
        "Sessions and links are ended, and the cache is cold. Event readers will get 410, "
        "and each webhook a reset."
    )
    if carried and carried.complete:
        click.echo("Keys that were revoked since the backup stay revoked.")
    else:
        click.echo(
            "Keys, passwords, roles, suspensions, deletions and webhooks may be as they were in "
            "the backup: redo any later change."
        )
    if carried and carried.to_redo:
        click.echo("The restore has undone these changes. Redo those that should stand:")
        for user_id, handle, change in carried.to_redo:
            click.echo(f"  User {user_id}{f' (@{handle})' if handle else ''} {change}.")


def _put_back(settings: Settings, file: Path) -> Carried | None:
    live = _sqlite_file(settings)
    with create_bare_app(settings).app_context():
        kept_as, carried = backup.put_back(file, live, partial(_prepare, settings))
    click.echo(f"Restored {file} to {live}.")
    if kept_as:
        click.echo(f"The data that was there is kept as {kept_as}.")
    if kept_as and not carried:
        click.echo("It was unreadable, or of another site. Restart any server that has it open.")
    return carried


def _prepare(settings: Settings, staged: Path) -> None:
    url = URL.create("sqlite", database=str(staged)).render_as_string()
    with create_app(replace(settings, database_url=url, redis_url="")).app_context():
        backup.make_safe_to_serve()
        db.engine.dispose()


def _require_data(settings: Settings) -> None:
    with create_bare_app(settings).app_context(), schema.locked(create=False):
        if schema.migratable_revision() is None:
            where = engines.describe(engines.database_url(settings))
            raise SetupError(f"The database ({where}) is empty. Load the dump into it first.")


def _sqlite_file(settings: Settings) -> Path:
    url = engines.database_url(settings)
    if path := engines.sqlite_path(url):
        return path
    raise SetupError(
        f"Backup files are for SQLite. For {engines.describe(url)}, use "
        f"{_NATIVE_TOOLS[url.get_backend_name()]}. Then run `follows restore` with no file."
    )
