"""The `follows` command."""

import gc
import logging
import os
import pkgutil
import sys
from contextlib import suppress

import click

from follows.cli.failures import explained
from follows.common import logs

# Loaded when used: it is quicker, and `serve` has to act before the metrics are imported.
COMMANDS = {
    "serve": ("serve:serve_command", "Serve the pages and the API."),
    "import": ("importing:import_command", "Load a whole graph."),
    "export": ("exporting:export_command", "Write every follow as CSV."),
    "check": ("check:check_command", "Compare counters, mutual states and Redis with the rows."),
    "key": ("keys:key_commands", "Make, list and revoke API keys."),
    "user": ("users:user_commands", "Make users and sign-in links, and change roles."),
    "webhook": ("webhooks:webhook_commands", "Add, list and remove webhooks."),
    "backup": ("backup:backup_command", "Copy the SQLite database, while it is in use."),
    "restore": ("backup:restore_command", "Put a backup back."),
    "worker": ("worker:worker_command", "Run the background worker alone."),
    "db": ("migrations:db_commands", "Inspect and migrate the schema."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Modules are never garbage, and looking through them is a good part of start-up.
        gc.disable()
        command: click.Command = pkgutil.resolve_name(f"follows.cli.{COMMANDS[cmd_name][0]}")
        gc.freeze()
        gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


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
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
