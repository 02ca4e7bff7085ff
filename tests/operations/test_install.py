"""As a stranger would get it: installed by pip, or under another WSGI server."""

import subprocess
import sys
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from bs4 import BeautifulSoup

from follows.cli.address import Address
from tests.operations.live import Api
from tests.support import programs
from tests.support.processes import Served, environment
from tests.support.servers import free_port, wait_until

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    env = environment({"PYTHONPATH": None})
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    (built,) = folder.glob("*.whl")
    return built


def git_url(folder):
    """Of a new repository, so that it holds changes that are not committed yet."""
    git = [programs.require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--bare", folder)
    git += [f"--git-dir={folder}", f"--work-tree={CHECKOUT}"]
    run(*git, "add", ".", cwd=CHECKOUT)
    run(*git, "commit", "--no-verify", "--no-gpg-sign", "--message=The working tree")
    return f"git+{folder.as_uri()}"


def assert_serves_the_api_and_the_pages(url):
    api = Api(url)
    star = api.new_user("Star")
    fan = api.new_fan(star)
    assert api.followers(star) == [fan]

    html = requests.get(f"{url}/@star", headers={"Accept": "text/html"}, timeout=30).text
    page = BeautifulSoup(html, "html.parser")
    assert "Star" in page.h1.text
    assets = [tag.get("href") or tag["src"] for tag in page.select("link[href], script[src]")]
    assert any("htmx" in asset for asset in assets)
    assert {api.get(asset).status_code for asset in assets} == {200}
    wait_until(lambda: api.get("/readyz").json()["worker_running"], what="the worker")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """An environment with nothing in it. Shared, so that the dependencies are fetched once."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    return folder


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_clean_install_serves(source, clean, tmp_path):
    pins = ["--constraint", CHECKOUT / "requirements.txt"]
    pip = [sys.executable, "-m", "pip", "--python", clean]
    run(*pip, "uninstall", "--yes", "follows", cwd=tmp_path)
    run(*pip, "install", "--no-compile", *pins, source(tmp_path / "source"), cwd=tmp_path)

    # Commands and readers are imported when they are used, so serving would miss a dependency.
    import_everything = (
        "import follows, pkgutil; print(follows.__file__)\n"
        "for module in pkgutil.walk_packages(follows.__path__, 'follows.'): __import__(module.name)"
    )
    assert run(clean / "bin/python", "-c", import_everything, cwd=tmp_path).startswith(str(clean))
    program = [clean / "bin/follows"]
    with Served("--open-api", program=program, env={"PYTHONPATH": None}) as server:
        assert_serves_the_api_and_the_pages(server.url)
        assert "No differences." in server.run("check")


@contextmanager
def wsgi_server(command, data_dir):
    address = Address("127.0.0.1", free_port())
    env = environment({"FOLLOWS_DATA_DIR": data_dir, "FOLLOWS_OPEN_API": "true", "HOME": data_dir})
    words = command.format(port=address.port).split()
    with subprocess.Popen([sys.executable, "-m", *words], env=env, cwd=CHECKOUT) as process:
        try:
            wait_until(lambda: process.poll() is not None or address.accepts_connections(), 60)
            yield address.url
        finally:
            process.terminate()


@pytest.mark.parametrize(
    "command",
    [
        "flask run --port {port}",
        "gunicorn --bind 127.0.0.1:{port} --workers 2 --threads 4 app:app",
        "gunicorn --bind 127.0.0.1:{port} --workers 2 --preload follows.factory:create_app()",
    ],
)
def test_other_wsgi_servers_serve(command, tmp_path):
    with wsgi_server(command, tmp_path) as url:
        assert_serves_the_api_and_the_pages(url)
