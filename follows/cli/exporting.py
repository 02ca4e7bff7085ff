"""`follows export`."""

import sys
from pathlib import Path
from typing import Literal, get_args

import click

from follows.cli.context import opened_site
from follows.cli.output_files import FILE, interruptible, replacing
from follows.common.english import plural
from follows.transfer import exporting, own_files
from follows.transfer.options import Rows

_KINDS = (*get_args(Rows), "users")


@click.command("export")
@click.argument("file", type=FILE, default="-")
@click.option("--as", "kind", type=click.Choice(_KINDS), default="follows", help="What to write.")
def export_command(file: Path, kind: Rows | Literal["users"]) -> None:
    """Write every follow as CSV, oldest first, to FILE or standard output.

    With --as, it writes the requests, blocks or mutes instead, or the users as a file for
    `import --names`. Even all five are no backup: they hold no passwords, keys or bells.
    """
    with interruptible("Interrupted."), opened_site():
        if str(file) == "-":
            own_files.refuse(Path("/dev/stdout"))
            count = exporting.export(kind, sys.stdout)
            sys.stdout.flush()
        else:
            with replacing(file, []) as opened:
                count = exporting.export(kind, opened)
    others = ", ".join(f"--as {other}" for other in _KINDS if other != kind)
    click.echo(
        f"Exported {plural(count, kind.removesuffix('s'))}. This is not a backup: for one, see "
        f"follows backup --help. To move a site, also export {others}.",
        err=True,
    )
