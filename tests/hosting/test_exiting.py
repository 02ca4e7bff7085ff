"""A host's process ends while one of its event handlers is running."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import threading, time
from follows.host import Follows
from follows.webhooks import sending

sending.HANDLERS_LAST_CHANCE_SECONDS = {patience}
social, began = Follows(sign_in_url="/login"), threading.Event()

@social.on_event("follow.created")
def slow(event):
    began.set()
    time.sleep({seconds})
    print("finished")

social.user(1).follow(2)
began.wait()
{ending}
"""


def printed_by(folder, **blanks):
    command = [sys.executable, "-c", SCRIPT.format(**blanks)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done.stdout


@pytest.mark.parametrize("ending", ["", "social.close()"])
def test_a_handler_that_hangs_does_not_keep_the_process(tmp_path, ending):
    assert printed_by(tmp_path, patience=0.1, seconds=600, ending=ending) == ""


def test_one_that_is_only_slow_may_finish(tmp_path):
    assert printed_by(tmp_path, patience=30, seconds=1.5, ending="") == "finished\n"
