"""`follows import` and `follows export`."""

import click


@click.command("import")
def import_command() -> None:
    raise click.ClickException("Not built yet.")


@click.command("export")
def export_command() -> None:
    raise click.ClickException("Not built yet.")
