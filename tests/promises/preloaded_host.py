"""A host that uses Follows as it starts, which `gunicorn --preload` does before it forks."""

import os
import socket
from contextlib import suppress
from pathlib import Path

from flask import Flask

from follows.host import Follows, Person
from follows.settings import Settings

PEOPLE = 8

app = Flask(__name__)
social = Follows(
    app,
    identify=lambda: None,
    sign_in_url="/login",
    settings=Settings(Path(os.environ["HOME"], "site"), os.environ["SQL"], os.environ["REDIS"]),
)
with app.app_context():
    for n in range(PEOPLE):
        social.put(Person(f"fan{n}", f"Fan {n}"))
        social.put(Person(f"star{n}", f"Star {n}"))
        social.follow(f"fan{n}", f"star{n}")

inherited = []


def note_open_files():
    """Notes the path of each, and the port that each connection leads to."""
    for descriptor in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):
            inherited.append(str(descriptor.readlink()))
            with socket.fromfd(int(descriptor.name), socket.AF_INET, socket.SOCK_STREAM) as copy:
                inherited.extend(f"port {port}" for port in copy.getpeername()[1:2])


os.register_at_fork(after_in_child=note_open_files)


@app.get("/round/<int:n>/<newcomer>")
def write_and_read(n, newcomer):
    social.follow(Person(newcomer, "Newcomer"), f"star{n}")
    return {
        "process": os.getpid(),
        "lists": [social.following(f"fan{n}"), social.following(newcomer)],
    }


@app.get("/inherited")
def inherited_files():
    return inherited


@app.get("/tls")
def tls():
    """This fails if urllib3 was imported before gevent patched the standard library."""
    from urllib3.util import create_urllib3_context

    return type(create_urllib3_context()).__name__
