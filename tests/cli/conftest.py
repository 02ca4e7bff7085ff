"""Runs commands inside the test's process, which saves a second of imports on each."""

import io
import os
import sys
from typing import NamedTuple

import pytest

from follows.cli import context, main
from follows.common.logs import log
from tests.support.processes import environment


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """With a data directory of its own, `tmp_path / "instance"`."""
    for name in os.environ.keys() - environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("FOLLOWS_DATA_DIR", str(tmp_path / "instance"))
    level = log.level

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["follows", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main.main()
        out, err = capsys.readouterr()
        code = stopped.value.code
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code, out, err)

    yield run
    log.setLevel(level)


@pytest.fixture
def follows(command, site, monkeypatch):
    """On the `site` fixture."""
    monkeypatch.setattr(context, "create_app", lambda _: site.app)
    monkeypatch.setattr(context, "has_site", lambda _: True)
    return command
