import click

from follows.cli.context import opened_site
from follows.db import audit
from follows.db.records import LARGEST_ID
from follows.graph import event_feed
from follows.webhooks import addresses, endpoints, standing

_webhook_id = click.argument("webhook_id", metavar="ID", type=click.IntRange(0, LARGEST_ID))


@click.group("webhook")
def webhook_commands() -> None:
    """Add, list, pause and remove the addresses that events are sent to."""


@webhook_commands.command()
@click.argument("url")
@click.option(
    "--type",
    "types",
    multiple=True,
    # A reset is no item of a delivery, and every webhook is told of one.
    type=click.Choice([kind for kind in event_feed.TYPES if kind != "reset"]),
    metavar="TYPE",
    help="Send only events of this type, such as follow.created. Repeatable.  [default: all]",
)
def add(url: str, types: tuple[str, ...]) -> None:
    """Send events to URL from now on, and print the secret that signs them, only this once."""
    url = addresses.checked(url)
    with opened_site("create"):
        twins = endpoints.with_url(url)
        webhook_id, secret = endpoints.add(url, types)
    click.echo(secret)
    click.echo(f"Added webhook {webhook_id}, to {addresses.shown(url)}.", err=True)
    for twin in twins:
        click.echo(f"Webhook {twin} sends there too, with a secret of its own.", err=True)


@webhook_commands.command("list")
def list_webhooks() -> None:
    """Print each webhook's id, address or handler, types, lag and state, separated by tabs."""
    with opened_site():
        for one in standing.of_all():
            state = f"failing: {one.last_error}" if one.failures else "ok"
            if one.unattended:
                state = "unattended: no process is running this handler"
            if one.why_paused:
                state = f"paused: {one.why_paused}"
            types = ",".join(one.types) or "all"
            click.echo(
                f"{one.id}\t{one.handler or one.url}\t{types}\t{one.lag_seconds} s behind\t{state}"
            )


@webhook_commands.command()
@_webhook_id
def remove(webhook_id: int) -> None:
    """Stop sending to a webhook. What it has not accepted yet is not sent."""
    with opened_site():
        endpoints.remove(webhook_id)
    click.echo(f"Removed webhook {webhook_id}.", err=True)


@webhook_commands.command()
@_webhook_id
def pause(webhook_id: int) -> None:
    """Send nothing to a webhook until it is resumed. It keeps its position."""
    with opened_site():
        changed = endpoints.pause(audit.COMMAND_LINE, webhook_id)
    click.echo(
        f"Webhook {webhook_id} {'is paused' if changed else 'was paused already'}.", err=True
    )


@webhook_commands.command()
@_webhook_id
def resume(webhook_id: int) -> None:
    """Send a paused webhook what it has missed, and go on from there."""
    with opened_site():
        changed = endpoints.resume(audit.COMMAND_LINE, webhook_id)
    click.echo(f"Webhook {webhook_id} {'is resumed' if changed else 'was not paused'}.", err=True)


@webhook_commands.command()
@_webhook_id
def skip(webhook_id: int) -> None:
    """Move a handler past the event on which it is failing."""
    with opened_site():
        position = {one.id: one.failing_on for one in standing.of_all()}.get(webhook_id)
        if not endpoints.skip(audit.COMMAND_LINE, webhook_id, position):
            raise click.ClickException(
                f"Webhook {webhook_id} is not a failing handler, so nothing was skipped."
            )
    click.echo(f"Handler {webhook_id} has skipped event {position}.", err=True)
