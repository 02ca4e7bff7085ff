"""The Django and Express examples in docs/examples, on loopback."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.support import hosts, programs
from tests.support.processes import FOLLOWS, environment
from tests.support.servers import free_port

DJANGO = hosts.CHECKOUT / "docs" / "examples" / "django"
EXPRESS = DJANGO.with_name("express")


def manage(folder, *arguments, **variables):
    """Runs the Django example's manage.py, which must succeed. Returns all that it printed."""
    done = subprocess.run(
        [sys.executable, DJANGO / "manage.py", *arguments],
        env=environment({"NOTES_FOLDER": folder, "PYTHONPATH": hosts.CHECKOUT, **variables}),
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def django_as_it_is_run(folder):
    """What the example's `run` does, once it has an environment."""
    lines = (DJANGO / "run").read_text().splitlines()[-2:]
    script = " && ".join(lines).replace("$root/.venv/bin/python", sys.executable)
    command = ("bash", "-c", script, "run", "--noreload", "{port}")
    return hosts.Program(*command, here=DJANGO, NOTES_FOLDER=folder)


def django_under_gunicorn(folder):
    manage(folder, "populate")
    return hosts.gunicorn("--preload", "--chdir", DJANGO, "notes.wsgi", NOTES_FOLDER=folder)


def django_under_uvicorn(folder):
    manage(folder, "populate")
    return hosts.Program(
        *(sys.executable, "-m", "uvicorn", "--port", "{port}", "--app-dir", DJANGO),
        *("--factory", "django.core.asgi:get_asgi_application"),
        DJANGO_SETTINGS_MODULE="notes.settings",
        NOTES_FOLDER=folder,
    )


def express():
    programs.require("node")
    if not Path("/usr/share/nodejs/express").exists() and not (EXPRESS / "node_modules").exists():
        programs.missing("node-express is not installed")
    variables = {"PORT": "{port}", "FOLLOWS_PORT": free_port(), "FOLLOWS": FOLLOWS[0]}
    return hosts.Program(EXPRESS / "run", TMPDIR="{folder}", **variables)


def run_sql(express, statement):
    """On the database of the Follows that runs beside it."""
    (file,) = express.directory.glob("*/follows.db")
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()
