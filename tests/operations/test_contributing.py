"""The feature that docs/contributing.md builds, built in a copy of the project."""

import re
import shutil
import sys

import pytest

from tests.support.hosts import CHECKOUT
from tests.support.processes import run_follows


@pytest.mark.slow
def test_the_walk_through_works(tmp_path):
    for name in ("follows", "migrations", "static", "templates", "tests"):
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    shutil.copy(CHECKOUT / "pyproject.toml", tmp_path)
    guide = (CHECKOUT / "docs" / "contributing.md").read_text()
    for path, code in re.findall(r"```python\n# (\S+)\n(.*?)```", guide, re.DOTALL):
        (tmp_path / path).write_text(code)
    setup = tmp_path / "follows" / "web" / "setup.py"
    added = "from follows.web.views import nicknames\n_VIEWS = (nicknames,"
    setup.write_text(setup.read_text().replace("_VIEWS = (", added))
    in_the_copy = {"cwd": tmp_path, "env": {"PYTHONPATH": tmp_path}, "check": True}

    run_follows("db", "upgrade", **in_the_copy)
    run_follows("db", "migrate", "-m", "Add nicknames", **in_the_copy)
    tested = run_follows(
        "tests/graph/test_nicknames.py", program=(sys.executable, "-m", "pytest"), **in_the_copy
    )

    assert "1 passed" in tested.stdout
