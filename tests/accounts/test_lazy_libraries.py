import subprocess
import sys

import pytest

SERVE_A_PAGE = """
import sys
from pathlib import Path
from follows.factory import create_app
from follows.settings import Settings

app = create_app(Settings(Path(sys.argv[1]), redis_url=""))
assert app.test_client().get("/", headers={"Accept": "text/html"}).status_code == 200
print(*sorted(sys.modules.keys() & {"PIL", "argon2", "zxcvbn"}))
"""


@pytest.mark.slow
def test_a_site_serves_without_loading_a_picture_or_password_library(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", SERVE_A_PAGE, tmp_path], capture_output=True, text=True
    )

    assert (done.returncode, done.stdout.split()) == (0, []), done.stderr
