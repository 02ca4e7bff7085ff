"""The `follows` command."""

import logging
import os
import pkgutil
import sys
from contextlib import suppress

import click

from follows import logs
from follows.cli.failures import explained

# Loaded when used: it is quicker, and `serve` has to act before the metrics are imported.
COMMANDS = {
    "serve": "serve:serve_command",
    "import": "transfer:import_command",
    "export": "transfer:export_command",
    "check": "check:check_command",
    "key": "keys:key_commands",
    "user": "users:user_commands",
    "backup": "backup:backup_command",
    "restore": "backup:restore_command",
    "worker": "worker:worker_command",
    "db": "migrations:db_commands",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"follows.cli.{COMMANDS[cmd_name]}")
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="follows")
def cli() -> None:
    """A follow system with pages, a JSON API and moderation."""


def main() -> None:
    # A command reports its own failure, once. Those that keep running turn the log back up.
    logs.configure()
    logs.log.setLevel(logging.ERROR)
    try:
        cli(prog_name="follows")
    except Exception as error:
        if os.environ.get("FOLLOWS_TRACEBACK"):
            raise
        _drop_unwritable_output()
        sys.exit(f"Error: {explained(error)}")


def _drop_unwritable_output() -> None:
    """Python would try it again on the way out, and complain a second time."""
    with suppress(OSError):
        sys.stdout.close()
