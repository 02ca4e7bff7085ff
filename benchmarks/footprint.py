"""What a plain install costs an app that has only Flask and SQLAlchemy.

python -m benchmarks.footprint
"""

import subprocess
import sys
import venv
from pathlib import Path
from statistics import median

import click

from benchmarks import sites

CHECKOUT = Path(__file__).parents[1]
HOST, GUEST = "import flask, sqlalchemy", "import flask, sqlalchemy, follows.host"


def install(environment: Path, *what: str | Path) -> float:
    """Returns the environment's size afterwards in MB, with the bytecode that pip compiles."""
    pip = (sys.executable, "-m", "pip", "--python", environment, "install", "--quiet")
    subprocess.run([*pip, "--constraint", CHECKOUT / "requirements.txt", *what], check=True)
    return sum(file.lstat().st_size for file in environment.rglob("*")) / 1e6


def seconds_of(environment: Path, statement: str) -> float:
    """Processor time in a new Python, without that of starting it."""
    code = f"from time import process_time as now; t = now(); {statement}; print(now() - t)"
    return float(subprocess.check_output([environment / "bin/python", "-I", "-c", code]))


@sites.command
@click.option("--rounds", default=9, show_default=True)
def main(rounds: int) -> None:
    """Measure what a plain install adds to Flask and SQLAlchemy, on disk and at import."""
    with sites.scratch_folder() as environment:
        venv.create(environment, symlinks=True)
        before = install(environment, "flask", "sqlalchemy")
        after = install(environment, CHECKOUT)
        click.echo(f"A plain install adds {after - before:.0f} MB to {before:.0f} MB.")
        runs = [[seconds_of(environment, one) for one in (HOST, GUEST)] for _ in range(rounds)]
    ratio = median(guest / host for host, guest in runs)
    alone = median(host for host, _ in runs)
    click.echo(f"With follows.host, imports take {ratio:.2f} times their {alone * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
