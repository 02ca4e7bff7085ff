"""Runs the examples of the README and the API guide as they are written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import programs, shown_replies
from tests.support.processes import Served, environment

pytestmark = pytest.mark.slow


def outputs_of(commands, server):
    programs.require("curl")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", "echo '<next>'\n".join(commands)],
        env=environment(server.env | {"SITE": server.url, "PATH": path}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split("<next>\n")


def check(examples, server):
    outputs = outputs_of([commands for commands, _ in examples], server)
    for (_, shown), output in zip(examples, outputs, strict=True):
        shown_replies.require_as_shown(
            list(shown_replies.values_in(output)) if shown else [], shown
        )


def test_the_api_guide_gives_the_replies_that_it_shows():
    examples = shown_replies.examples()
    assert len(examples) > 5

    with Served() as server:
        check(examples, server)


def test_the_readmes_calls_work_on_the_demo():
    with Served("--demo") as server:
        readme = (
            (shown_replies.ROOT / "README.md").read_text().replace("127.0.0.1:8000", server.url[7:])
        )
        examples = [
            example for example in shown_replies.EXAMPLE.findall(readme) if "curl" in example[0]
        ]
        assert examples

        check(examples, server)
