"""`flask follows ...`: the commands, on a site that is mounted in a Flask app."""

import os
from collections.abc import Callable
from typing import Any

import click

from follows.cli.failures import explained
from follows.cli.main import LazyGroup
from follows.settings import Settings


class _Commands(LazyGroup):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "serve":
            raise click.UsageError("Your own app serves this site. Start that instead.")
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            if os.environ.get("FOLLOWS_TRACEBACK"):
                raise
            raise click.ClickException(explained(error)) from error


def commands(settings: Callable[[], Settings]) -> click.Group:
    @click.group(cls=_Commands)
    @click.pass_context
    def group(context: click.Context) -> None:
        """Manage the follow system."""
        # It loads the whole site, which the host's other commands should not wait for.
        from follows.cli.context import MOUNTED_SETTINGS

        context.meta[MOUNTED_SETTINGS] = settings()

    return group
