"""Only `follows import` needs the extra."""

import subprocess
import sys

import pytest

from tests.support.processes import environment

pytestmark = pytest.mark.slow

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(("duckdb", "dateutil", "rich")))
from follows.factory import create_app
from follows.transfer.personal import reading
from follows.cli.main import main

with create_app().app_context():
    assert [row.entry for row in reading.read(b"handle,note\\nivy,1\\n", "file").rows] == ["ivy"]
main()
"""


def run(folder, *arguments):
    env = environment({"REDIS_URL": "", "FOLLOWS_DATA_DIR": folder})
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_export_and_personal_lists_work_and_import_says_what_to_install(tmp_path):
    assert run(tmp_path, "export").stdout == "follower_id,followee_id,created_at\n"
    assert "[import]" in run(tmp_path, "import", "follows.csv").stderr.splitlines()[-1]
