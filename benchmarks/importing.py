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
from tests.support.processes import FOLLOWS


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
            [*FOLLOWS, "import", "--json", *arguments], env=environment, stdout=output
        )
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            process.terminate()
            process.wait()
            raise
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


def measure(kind: str, graph: tuple[Path, Path], merge: bool) -> None:
    """One import into an empty database, and its row of the table."""
    follows, names = graph
    with sites.empty_database(kind) as url, tempfile.TemporaryDirectory(dir=names.parent) as data:
        environment = os.environ | {"DATABASE_URL": url, "REDIS_URL": "", "FOLLOWS_DATA_DIR": data}
        if merge:
            (first := Path(data, "first.txt")).write_text("1 2\n")
            timed_import(environment, first)
        run = timed_import(environment, follows, "--names", names, *["--merge"] * merge)
        without_server = cpu_of_ended_children()
    click.echo(
        f"| {sites.NAMES[kind]} | {run.follows:,} | {run.seconds:.1f} | {run.cpu_seconds:.1f} "
        f"| {cpu_of_ended_children() - without_server:.0f} | {run.megabytes:.0f} |"
    )


@sites.command
@sites.engines_argument
@click.option("--rows", default=2_000_000, show_default=True)
@click.option("--merge", is_flag=True, help="Into a site that has a follow, and so in batches.")
def main(engines: tuple[str, ...], rows: int, merge: bool) -> None:
    """Import a generated graph into each of the ENGINES, or into all three."""
    with sites.scratch_folder() as folder:
        graph = generate(folder, rows)
        columns = ("Database", "Follows", "Seconds", "CPU", "Server's CPU", "Peak MB")
        sites.print_row(*columns, heading=True)
        for kind in engines or sites.ENGINES:
            measure(kind, graph, merge)


if __name__ == "__main__":
    main()
