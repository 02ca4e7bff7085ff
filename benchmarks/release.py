"""The last release, for a benchmark to run beside the present code."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

COMMIT = "8e06582"


class Version(NamedTuple):
    """The programs of one installation of Follows."""

    folder: Path

    @property
    def follows(self) -> tuple[str]:
        return (str(self.folder / "follows"),)

    @property
    def python(self) -> tuple[str]:
        return (str(self.folder / "python"),)


PRESENT = Version(Path(sys.executable).parent)


@contextmanager
def installed() -> Iterator[Version]:
    """From git, with its own pins. BENCHMARK_RELEASE names a checkout that is set up already."""
    if given := os.environ.get("BENCHMARK_RELEASE"):
        yield Version(Path(given, ".venv/bin"))
        return
    with tempfile.TemporaryDirectory(prefix="follows-release-") as folder:
        archive = subprocess.run(
            ["git", "archive", COMMIT], cwd=Path(__file__).parents[1], stdout=subprocess.PIPE
        )
        if archive.returncode:
            raise click.ClickException(f"This needs a clone whose history has commit {COMMIT}.")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run(
            [Path(folder, "scripts/run"), "--version"],
            env=os.environ | {"PYTHON": sys.executable},
            stdout=sys.stderr,
            check=True,
        )
        released = Version(Path(folder, ".venv/bin"))
        pins = ("--constraint", Path(folder, "requirements-test.txt"))
        subprocess.run(
            [*released.python, "-m", "pip", "install", "-q", *pins, "gunicorn"], check=True
        )
        yield released
