"""As a stranger would get it: installed by pip, or under another WSGI server."""

import json
import re
import shlex
import subprocess
import sys
import venv
from functools import partial
from pathlib import Path

import pytest
import requests
from bs4 import BeautifulSoup

from tests.operations.live import Api
from tests.support import hosts, programs
from tests.support.clients import HTML
from tests.support.processes import Served, environment, run_follows
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
DOCKERFILE = CHECKOUT / "docs" / "examples" / "Dockerfile"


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


def test_a_clean_install_serves_from_a_wheel_from_git_and_as_the_dockerfile_does_it(tmp_path):
    """They share an environment, so that the dependencies are fetched once."""
    clean = tmp_path / "environment"
    venv.create(clean, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", clean]
    ways = [partial(install_and_serve, wheel), partial(install_and_serve, git_url), as_docker_does]
    for number, way in enumerate(ways):
        (folder := tmp_path / str(number)).mkdir()
        run(*pip, "uninstall", "--yes", "follows", cwd=folder)
        way(clean, pip, folder)


def install_and_serve(source, clean, pip, tmp_path):
    pins = ["--constraint", CHECKOUT / "requirements.txt"]
    run(*pip, "install", "--no-compile", *pins, source(tmp_path / "source"), cwd=tmp_path)

    program = [clean / "bin/follows"]
    with Served("--open-api", program=program, env={"PYTHONPATH": None}) as server:
        assert_serves_the_api_and_the_pages(server.url)
        assert "No differences." in server.run("check")
        assert server.run("export").startswith("follower_id,")
    if source is wheel:
        assert_is_light_and_names_its_extras(clean, pip, tmp_path)
        with hosts.blog(clean / "bin", PYTHONPATH="") as blog:
            assert "<follow-button" in requests.get(blog.url, timeout=30).text
            spanish = HTML | {"Accept-Language": "es"}
            profile = requests.get(f"{blog.url}/social/@ivy", headers=spanish, timeout=30)
            assert "Ver en Field Notes" in profile.text


def assert_is_light_and_names_its_extras(clean, pip, tmp_path):
    assert not re.search("duckdb|psycopg|mysql|chardet", run(*pip, "list").lower())
    assert list(clean.glob("lib/*/site-packages/follows/py.typed"))

    (edges := tmp_path / "follows.csv").write_text("1,2\n")
    for extra, arguments, database in (
        ("import", ["import", edges], None),
        ("postgresql", ["key", "list"], "postgresql://127.0.0.1:1/none"),
        ("mysql", ["key", "list"], "mysql://127.0.0.1:1/none"),
    ):
        env = {"PYTHONPATH": None, "DATABASE_URL": database}
        done = run_follows(*arguments, program=[clean / "bin/follows"], env=env)
        assert (done.returncode, f"pip install '.[{extra}]'" in done.stderr) == (1, True)

    with Served("--demo", program=[clean / "bin/follows"], env={"PYTHONPATH": None}) as demo:
        assert Api(demo.url).followers(1)


def as_docker_does(clean, pip, tmp_path):
    steps = [line.split(" ", 1) for line in DOCKERFILE.read_text().splitlines() if line]
    for *sources, target in (rest.split() for word, rest in steps if word == "COPY"):
        run("cp", "-r", *(CHECKOUT / source for source in sources), target, cwd=tmp_path)
    (install,) = (rest.split()[3:] for word, rest in steps if rest.startswith("python -m pip"))
    run(*pip, *install, "--no-compile", cwd=tmp_path)
    # Commands and readers are imported when they are used, so serving would miss a dependency.
    import_everything = (
        "import follows, pkgutil; print(follows.__file__)\n"
        "for module in pkgutil.walk_packages(follows.__path__, 'follows.'):\n"
        "    'django' in module.name or __import__(module.name)"
    )
    assert run(clean / "bin/python", "-P", "-c", import_everything).startswith(str(clean))
    (start,) = (json.loads(rest) for word, rest in steps if word == "CMD")

    with hosts.Program(
        *(word.replace("0.0.0.0", "127.0.0.1") for word in start),
        PATH=f"{clean / 'bin'}:/usr/bin:/bin",
        PYTHONPATH="",
        PORT="{port}",
        REDIS_URL="",
        FOLLOWS_OPEN_API="true",
    ) as server:
        assert_serves_the_api_and_the_pages(server.url)
    assert server.process.returncode == 0
    assert dict(steps)["USER"] != "root"


@pytest.mark.parametrize(
    "server",
    [
        partial(hosts.Program, sys.executable, "-m", "flask", "-A", "app", "run", "-p", "{port}"),
        partial(hosts.Program, sys.executable, CHECKOUT / "app.py", "--port", "{port}"),
        partial(hosts.Program, sys.executable, "-m", "follows", "--port", "{port}"),
        partial(hosts.gunicorn, "app:app"),
        partial(hosts.gunicorn, "--preload", "follows.factory:create_app()"),
    ],
    ids=["flask run", "python app.py", "python -m follows", "gunicorn", "gunicorn --preload"],
)
def test_each_usual_way_to_start_it_serves(server):
    with server(FOLLOWS_OPEN_API="true") as started:
        assert_serves_the_api_and_the_pages(started.url)


def test_under_flask_a_new_site_names_commands_that_give_a_key_and_a_first_admin(tmp_path):
    env = environment({"FOLLOWS_DATA_DIR": tmp_path})
    options = {"env": env, "cwd": CHECKOUT, "text": True, "stderr": subprocess.STDOUT}
    said = subprocess.check_output([sys.executable, "-m", "flask", "routes"], **options)

    link, key = (
        subprocess.check_output(shlex.split(command), **options)
        for command in re.findall("run: (.*)", said)
    )

    assert "/links/" in link
    assert len(key.split()[0]) > 20
