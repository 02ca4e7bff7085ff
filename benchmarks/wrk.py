"""Drives real HTTP with wrk: one thread, 16 connections."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click


class Call(NamedTuple):
    path: str
    headers: str = ""
    method: str = "GET"
    body: str = ""

    def encoded(self) -> bytes:
        length = f"Content-Length: {len(self.body)}\r\n" if self.body else ""
        head = f"{self.method} {self.path} HTTP/1.1\r\nHost: localhost\r\n{self.headers}{length}"
        return f"{head}\r\n{self.body}\0".encode()


def require() -> None:
    if not shutil.which("wrk"):
        raise click.ClickException("This needs wrk. On Debian: apt install wrk")


def run(url: str, calls: Sequence[Call], seconds: int) -> float:
    """Returns the requests a second. A reply of 400 or more, or a lost connection, is an error."""
    require()
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"".join(call.encoded() for call in calls))
        file.flush()
        script = Path(__file__).with_suffix(".lua")
        options = ["-t1", "-c16", f"-d{seconds}s", "--timeout=20s", f"--script={script}"]
        output = subprocess.check_output(["wrk", *options, url, "--", file.name], text=True)
    replies, microseconds, failures = map(float, output.splitlines()[-1].split())
    if failures:
        raise click.ClickException(f"{failures:.0f} of the calls like {calls[0].path} failed.")
    if not replies:
        raise click.ClickException(f"No reply came in {seconds} s. Give it more with --seconds.")
    return replies / microseconds * 1e6
