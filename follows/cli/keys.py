from typing import get_args

import click

from follows.accounts import keys
from follows.accounts.scopes import Scope
from follows.cli.arguments import user_id_of
from follows.cli.context import opened_site
from follows.common import clock
from follows.db import audit
from follows.db.records import LARGEST_ID


@click.group("key")
def key_commands() -> None:
    """Make, list and revoke API keys."""


@key_commands.command()
@click.argument("name")
@click.option("--user", "handle", metavar="HANDLE", help="Make a personal key for this user.")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.Choice(get_args(Scope)),
    help="Limit a service key to this. Repeatable.  [default: all but staff]",
)
@click.option(
    "--external-ids",
    is_flag=True,
    help="Name users only as ext:ID, so that a forgotten prefix is refused.",
)
def create(name: str, handle: str | None, scopes: tuple[Scope, ...], external_ids: bool) -> None:
    """Print a new service key. It is shown only this once."""
    if scopes and handle is not None:
        raise click.UsageError("A personal key has no scopes. Give --scope or --user, not both.")
    if external_ids and handle is not None:
        raise click.UsageError("Only a service key can have --external-ids. Leave out --user.")
    with opened_site("create" if handle is None else "refuse"):
        if handle is None:
            _, secret = keys.create_service(
                audit.COMMAND_LINE, name, limited_to=scopes, external_ids=external_ids
            )
        else:
            _, secret = keys.create_personal(user_id_of(handle), name)
    click.echo(secret)


@key_commands.command("list")
def list_keys() -> None:
    """Print each service key's id, name, scopes and when it was made, separated by tabs.

    A key that names users only by external ids has `external-ids` as a fifth column.
    """
    with opened_site():
        for key in reversed(keys.owned_by(None)):
            columns = [str(key.id), key.name, ",".join(key.scopes), clock.iso(key.created_at)]
            click.echo("\t".join([*columns, "external-ids"] if key.external_ids else columns))


@key_commands.command()
@click.argument("key_id", metavar="ID", type=click.IntRange(0, LARGEST_ID))
def revoke(key_id: int) -> None:
    """Revoke a service key, with the tokens, links and sessions that came from it."""
    with opened_site():
        keys.revoke_service(audit.COMMAND_LINE, key_id, "")
    click.echo(f"Revoked key {key_id}.", err=True)
