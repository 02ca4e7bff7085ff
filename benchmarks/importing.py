"""Times `follows import` on a generated graph: python -m benchmarks.importing --help"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks import release, sites
from benchmarks.graphs import generate
from benchmarks.release import PRESENT, Version


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    follows: int


def timed_import(version: Version, environment: dict[str, str], *arguments: str | Path) -> Run:
    """From the start of the process to its end, so start-up and migrations count too."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*version.follows, "import", "--json", *arguments], env=environment, stdout=output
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


def measure(name: str, version: Version, kind: str, graph: tuple[Path, Path], merge: bool) -> Run:
    """One import into an empty database, and its row of the table."""
    follows, names = graph
    with sites.empty_database(kind) as url, tempfile.TemporaryDirectory(dir=names.parent) as data:
        environment = os.environ | {"DATABASE_URL": url, "REDIS_URL": "", "FOLLOWS_DATA_DIR": data}
        if merge:
            (first := Path(data, "first.txt")).write_text("1 2\n")
            timed_import(version, environment, first)
        run = timed_import(version, environment, follows, "--names", names, *["--merge"] * merge)
        load, without_server = os.getloadavg()[0], cpu_of_ended_children()
    click.echo(
        f"| {kind} | {name} | {run.follows:,} | {run.seconds:.1f} | {run.cpu_seconds:.1f} "
        f"| {cpu_of_ended_children() - without_server:.0f} | {run.megabytes:.0f} | {load:.1f} |"
    )
    return run


@click.command()
@sites.engines_argument
@click.option("--rows", default=2_000_000, show_default=True)
@click.option("--merge", is_flag=True, help="Into a site that has a follow, and so in batches.")
@click.option("--release", "compare", is_flag=True, help="Take turns with the last release.")
@click.option("--rounds", default=1, show_default=True)
def main(engines: tuple[str, ...], rows: int, merge: bool, compare: bool, rounds: int) -> None:
    """Import a generated graph into each of the ENGINES, or into all three."""
    with sites.scratch_folder() as folder, release.installed() if compare else nullcontext() as old:
        graph, ratios = generate(folder, rows), []
        versions = [("present", PRESENT), *([("release", old)] if old else [])]
        click.echo("| Database | Code | Follows | Seconds | CPU | Server's CPU | Peak MB | Load |")
        click.echo("|---|---|---|---|---|---|---|---|")
        for kind in engines or sites.ENGINES:
            runs = []
            for _ in range(rounds):
                # Each goes first in turn, so that a drift in the machine's speed favours neither.
                versions.reverse()
                runs.append(
                    {name: measure(name, one, kind, graph, merge) for name, one in versions}
                )
            if compare:
                wall = median(run["present"].seconds / run["release"].seconds for run in runs)
                cpu = median(
                    run["present"].cpu_seconds / run["release"].cpu_seconds for run in runs
                )
                ratios.append(f"{kind}: {wall:.2f} of the release's time, {cpu:.2f} of its CPU.")
        click.echo("\n".join(["", *ratios]))


if __name__ == "__main__":
    main()
