"""Flask-Migrate's commands, on an app that has not migrated by itself."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import click
from flask_migrate import cli as flask_migrate

from follows.cli.context import site_settings
from follows.db import schema
from follows.factory import create_bare_app


@click.group("db", params=list(flask_migrate.db.params))
@click.pass_context
def db_commands(context: click.Context, /, **options: Any) -> None:
    """Inspect and migrate the schema, with Flask-Migrate."""
    context.with_resource(create_bare_app(site_settings()).app_context())
    context.invoke(flask_migrate.db, **options)


@contextmanager
def _upgrading() -> Iterator[None]:
    with schema.locked(create=True):
        before = schema.migratable_revision()
        yield
        if schema.migratable_revision() != before:
            schema.report_upgrade(before)


@contextmanager
def _inspecting() -> Iterator[None]:
    with schema.locked(create=False):
        schema.migratable_revision()
        yield


# The other commands read only the migration files.
_GUARDS: dict[str, Callable[[], AbstractContextManager[None]]] = {
    "upgrade": _upgrading,
    "stamp": lambda: schema.locked(create=False),
    **dict.fromkeys(("downgrade", "current", "check", "migrate"), _inspecting),
}


def _guarded(name: str, command: click.Command) -> click.Command:
    def run(**options: Any) -> None:
        assert command.callback
        if options.get("sql"):
            command.callback(**options)
            return
        with _GUARDS[name]():
            command.callback(**options)

    guarded = copy.copy(command)
    guarded.callback = run
    return guarded


for _name, _command in flask_migrate.db.commands.items():
    db_commands.add_command(_guarded(_name, _command) if _name in _GUARDS else _command)
