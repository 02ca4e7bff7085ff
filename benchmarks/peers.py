"""Sets up the two Django packages that Follows is compared with, apart from its own environment."""

import csv
import subprocess
import venv
from pathlib import Path

from sqlalchemy import select

from benchmarks import sites
from follows.db.connection import sql
from follows.db.models import Follow, User
from tests.support.processes import environment

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("django-friendship==1.12.0", "django-activity-stream==2.0.0")
# These get the versions that Follows is tested with.
SHARED = ("django", "gunicorn", "redis", "hiredis", "pymysql", "psycopg[binary]")
APP = "benchmarks.peers_site:app"

# The ways to use them, each with its path in `peers_site.py`.
WAYS = {
    "django-friendship": "/friendship",
    "django-friendship, with its cache in Redis": "/cached",
    "django-activity-stream": "/stream",
}
CACHED = "/cached"


def install(folder: Path) -> Path:
    """Returns the environment's Python. An environment that is there already is used again."""
    python = folder / "bin" / "python"
    if not (folder / "bin" / "pip").exists():
        venv.create(folder, with_pip=True, symlinks=True)
    pins = ("--constraint", CHECKOUT / "requirements-test.txt")
    quietly = ("--quiet", "--disable-pip-version-check")
    subprocess.run(
        [python, "-m", "pip", "install", *quietly, *pins, *PACKAGES, *SHARED], check=True
    )
    return python


def copy_graph(python: Path, source_url: str, settings: dict[str, str]) -> None:
    """Gives the peers the users and follows of a site of ours, in the same order."""
    tables = {
        "users.csv": select(User.id, User.name),
        "follows.csv": select(Follow.follower_id, Follow.followee_id).order_by(Follow.id),
    }
    with sites.scratch_folder() as folder:
        with sites.inside(source_url):
            for name, query in tables.items():
                with (folder / name).open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(sql.rows(query))
        command = [python, "-m", "benchmarks.peers_site", folder]
        subprocess.run(list(map(str, command)), cwd=CHECKOUT, env=environment(settings), check=True)
