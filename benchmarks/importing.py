"""Times `follows import` on a generated graph: python -m benchmarks.importing --help"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks import sites
from benchmarks.graphs import generate

FOLLOWS = str(Path(sys.executable).with_name("follows"))


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    follows: int


def timed_import(environment: dict[str, str], *arguments: str | Path) -> Run:
    """From the start of the process to its end, so start-up and migrations count too."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            [FOLLOWS, "import", "--json", *arguments], env=environment, stdout=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise click.ClickException("The import failed.")
        output.seek(0)
        follows = json.load(output)["follows"]
    per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte, follows)


def cpu_of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


@click.command()
@sites.engines_argument
@click.option("--rows", default=2_000_000, show_default=True)
@click.option("--merge", is_flag=True, help="Into a site that has a follow, and so in batches.")
def main(engines: tuple[str, ...], rows: int, merge: bool) -> None:
    """Import a generated graph into each of the ENGINES, or into all three."""
    with sites.scratch_folder() as folder:
        follows, names = generate(folder, rows)
        click.echo("| Database | Follows | Seconds | CPU | Server's CPU | Peak MB | Load |")
        click.echo("|---|---|---|---|---|---|---|")
        for kind in engines or sites.ENGINES:
            with sites.empty_database(kind) as url, tempfile.TemporaryDirectory(dir=folder) as data:
                settings = {"DATABASE_URL": url, "REDIS_URL": "", "FOLLOWS_DATA_DIR": data}
                environment = os.environ | settings
                if merge:
                    (folder / "first.txt").write_text("1 2\n")
                    timed_import(environment, folder / "first.txt")
                run = timed_import(environment, follows, "--names", names, *["--merge"] * merge)
                load, without_server = os.getloadavg()[0], cpu_of_ended_children()
            click.echo(
                f"| {kind} | {run.follows:,} | {run.seconds:.0f} | {run.cpu_seconds:.0f} "
                f"| {cpu_of_ended_children() - without_server:.0f} | {run.megabytes:.0f} "
                f"| {load:.1f} |"
            )


if __name__ == "__main__":
    main()
