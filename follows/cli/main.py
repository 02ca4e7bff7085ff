"""The `follows` command."""

import sys

import click

from follows.errors import Problem


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="follows")
def cli() -> None:
    """A follow system with pages, a JSON API and moderation."""


def main() -> None:
    try:
        cli(prog_name="follows")
    except Problem as problem:
        sys.exit(f"Error: {problem.message}")
