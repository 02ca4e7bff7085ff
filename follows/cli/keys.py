import click

from follows.accounts import keys
from follows.cli.arguments import user_id_of
from follows.cli.context import opened_site
from follows.db import audit


@click.group("key")
def key_commands() -> None:
    """Make API keys."""


@key_commands.command()
@click.argument("name")
@click.option("--user", "handle", metavar="HANDLE", help="Make a personal key for this user.")
def create(name: str, handle: str | None) -> None:
    """Print a new service key. It is shown only this once."""
    with opened_site():
        if handle is None:
            _, secret = keys.create_service(audit.COMMAND_LINE, name)
        else:
            _, secret = keys.create_personal(user_id_of(handle), name)
    click.echo(secret)
