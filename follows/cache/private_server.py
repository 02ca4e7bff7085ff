"""A Redis of the site's own, on a Unix socket, for sites that run on SQLite."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

MOST_MEMORY = "256mb"

_KEEPER = Path(__file__).with_name("keeper.py")
_LONGEST_SOCKET_PATH = 100
_START_SECONDS = 5


def running_url(data_dir: Path) -> str:
    """The address of the server that `serve` started, or "" if there is none."""
    path = _socket_path(data_dir)
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(0.1)
        if probe.connect_ex(str(path)) != 0:
            return ""
    # In the shared temporary directory, anyone could have put a socket under this name.
    if path.stat().st_uid not in (os.getuid(), data_dir.stat().st_uid):
        return ""
    return f"unix://{quote(str(path))}"


def installed_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


@contextmanager
def running(data_dir: Path) -> Iterator[str]:
    """Yields the address, or "" if no server is installed or it does not start."""
    program = installed_program()
    if program is None:
        yield running_url(data_dir)
        return
    # Opening the database meets the same fault, and explains it.
    with suppress(OSError):
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    options = {
        "port": "0",
        "unixsocket": str(_socket_path(data_dir)),
        "unixsocketperm": "600",
        "save": "",
        "dir": str(data_dir),
        "dbfilename": "never-saved.rdb",
        "maxmemory": MOST_MEMORY,
        "maxmemory-policy": "allkeys-lru",
    }
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    command = [sys.executable, "-I", "-S", _KEEPER, data_dir / "redis.lock", program, *arguments]
    # In a session of its own, so that Ctrl-C does not take Redis from requests still under way.
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as keeper:
        deadline = time.monotonic() + _START_SECONDS
        while not running_url(data_dir) and keeper.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        yield running_url(data_dir)


def _socket_path(data_dir: Path) -> Path:
    path = data_dir / "redis.sock"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
    return Path(tempfile.gettempdir()) / f"follows-{name}.sock"
