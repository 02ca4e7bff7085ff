import os
import pty
import re
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import redis
import requests

from follows.cache import private_server
from follows.db.sqlite.file_locks import file_lock
from tests.operations import wire
from tests.operations.live import Api, descendants, still_running, use_link
from tests.support import programs
from tests.support.processes import FOLLOWS, Served, environment, run_follows
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    programs.require("redis-server")
    with Served("--open-api") as served:
        yield served


def named(server, name):
    return [pid for pid, found in descendants(server.process.pid).items() if name in found]


def test_start_up_says_where_things_are_and_its_example_call_works():
    with Served("--no-redis", env={"PATH": os.defpath}) as server:
        assert f"Created the database: SQLite, {server.data_dir}/follows.db" in server.output
        assert f"Follows is serving at {server.url}" in server.output
        assert "not in use, so reads come from SQL (turned off)" in server.output
        assert "follows user first-admin" in server.output
        assert "/links/" not in server.output
        assert "open API" not in server.output
        assert Api(server.url).call("POST", "/users", {"name": "A"}).status_code == 401

        programs.require("curl")
        example = re.search(r"KEY=.*\n.*", server.output)[0]
        env = environment(server.env | {"no_proxy": "127.0.0.1"})
        assert b'"name":"Ada"' in subprocess.check_output(["sh", "-c", example], env=env)


def test_a_terminal_is_shown_a_link_that_makes_the_first_admin(tmp_path):
    ours, theirs = pty.openpty()
    command = [*FOLLOWS, "serve", "--port", "0", "--workers", "1", "--no-redis"]
    with (
        os.fdopen(ours) as terminal,
        subprocess.Popen(command, env=environment(), cwd=tmp_path, stdout=theirs) as process,
    ):
        os.close(theirs)
        try:
            link = next(line.strip() for line in terminal if "/links/" in line)
            with use_link(link, name="Ada", password="long enough") as session:
                user = session.get(link.partition("/links/")[0] + "/users/1").json()
        finally:
            process.terminate()

    assert user["role"] == "admin"


def test_the_worker_runs_before_any_request_and_commands_find_the_site(server):
    def lease_holder():
        with closing(sqlite3.connect(server.data_dir / "follows.db")) as database:
            return database.execute("SELECT holder FROM worker_lease").fetchone()[0]

    holder = wait_until(lease_holder)

    assert int(holder.split(":")[1]) in named(server, "follows")
    assert "open API mode is on" in server.output
    assert "in use (a private server)" in server.output
    assert "Checked Redis." in server.run("check")
    Api(server.url).new_user("Ada")
    assert server.run("user", "link", "ada").startswith(f"{server.url}/links/")
    second = run_follows("serve", "--port", server.port)
    assert (second.returncode, "already in use" in second.stderr) == (1, True)


@pytest.mark.parametrize("stop", ["SIGTERM", "Ctrl-C", "SIGKILL"])
def test_nothing_outlives_the_parent(server, stop):
    children = descendants(server.process.pid)
    assert len(named(server, "follows")) == 2
    assert len(named(server, "redis")) == 1

    with requests.Session() as idle:
        idle.get(f"{server.url}/healthz")
        if stop == "Ctrl-C":
            os.killpg(server.process.pid, signal.SIGINT)
        else:
            server.process.send_signal(signal.Signals[stop])
        status = server.process.wait(30)
        if stop == "SIGKILL":
            wait_until(lambda: not still_running(children), what="the children to go")

    assert status == (-9 if stop == "SIGKILL" else 0)
    assert not still_running(children)
    assert server.port_is_free()
    assert not server.metrics_folders()
    assert not re.search("Traceback|ERROR", server.output)


def test_a_request_under_way_is_answered_before_the_server_stops(server):
    with ThreadPoolExecutor() as pool:
        with file_lock(server.data_dir / "follows.db-turn"):
            new_user = pool.submit(Api(server.url).new_user)
            time.sleep(1)
            server.process.terminate()
            time.sleep(1.5)

        assert new_user.result() == 1
    assert server.process.wait(30) == 0


def test_a_server_that_is_stopped_while_it_starts_leaves_nothing(tmp_path):
    server = Served()
    env = environment({"FOLLOWS_DATA_DIR": tmp_path})
    with (
        subprocess.Popen(server.command(), env=env, stderr=subprocess.PIPE) as process,
        file_lock(tmp_path / "follows.db-migration"),
    ):
        try:
            wait_until((tmp_path / "follows.db").exists)
            children = descendants(process.pid)
        finally:
            process.terminate()

        assert (process.wait(30), process.stderr.read()) == (0, b"")
    wait_until(lambda: not still_running(children), what="the children to go")
    assert not server.metrics_folders()


def test_a_killed_worker_and_a_killed_redis_come_back(server):
    api = Api(server.url)
    victims = [named(server, "follows")[0], *named(server, "redis")]

    for pid in victims:
        os.kill(pid, signal.SIGKILL)

    wait_until(lambda: not still_running(victims))
    wait_until(lambda: len(named(server, "follows")) == 2, what="a new worker")
    wait_until(lambda: api.get("/readyz").json()["redis"] == "up", what="a new Redis")
    assert api.new_user() == 1


def test_a_killed_server_restarts_with_its_data(server):
    api = Api(server.url)
    star = api.new_user()
    fan = api.new_fan(star)

    server.kill()
    server.start()

    assert api.followers(star) == [fan]
    wait_until(lambda: api.get("/readyz").json()["redis"] == "up")
    assert len(server.metrics_folders()) <= 1


def test_a_server_restarts_while_a_killed_ones_worker_waits_for_half_a_request(server):
    orphans = named(server, "follows")
    half = wire.with_length("POST", "/users", {"Expect": "100-continue"}, b"{}")[:-1]

    with wire.begin(server.port, half) as client:
        assert client.recv(12) == b"HTTP/1.1 100"
        server.process.kill()
        server.process.wait()
        time.sleep(3)
        server.start()

        assert Api(server.url).new_user() == 1
    wait_until(lambda: not still_running(orphans), what="the old workers to go")


def test_a_second_server_shares_the_private_redis_and_then_takes_it_over(server):
    with Served(env=server.env) as second:
        assert "in use (a private server)" in second.output
        assert not named(second, "redis")

        server.stop()

        wait_until(lambda: named(second, "redis"), what="the second server's Redis")
        wait_until(lambda: Api(second.url).get("/readyz").json()["redis"] == "up")


def test_a_private_redis_works_in_a_deep_directory_with_an_odd_name(tmp_path):
    programs.require("redis-server")
    for folder in (tmp_path / "a b%20'é", tmp_path / ("deep" * 30)):
        with private_server.running(folder) as url, redis.Redis.from_url(url) as client:
            assert client.ping()
        assert private_server.running_url(folder) == ""


@pytest.mark.parametrize("program", [None, "#!/bin/sh\nexit 1\n"])
def test_without_a_working_redis_server_it_says_so_and_serves(tmp_path, program):
    if program:
        (tmp_path / "redis-server").write_text(program)
        (tmp_path / "redis-server").chmod(0o755)

    with Served("--open-api", env={"PATH": tmp_path}, workers=1) as server:
        assert ("did not start" if program else "no redis-server") in server.output
        assert Api(server.url).new_user() == 1


def test_the_demo_is_apart_from_the_real_site(tmp_path):
    real = {"DATABASE_URL": f"sqlite:///{tmp_path}/real.db", "REDIS_URL": "not even a URL"}

    with Served("--demo", env=real | {"FOLLOWS_PUBLIC_URL": "https://example.com"}) as server:
        api = Api(server.url)

        assert [api.get(f"/users/{i}").json()["handle"] for i in (1, 2, 3)] == [
            "alice",
            "bob",
            "carol",
        ]
        assert api.follow(1, 2).status_code == 201
        assert [path.name for path in server.data_dir.iterdir()] == ["demo"]
        assert not (tmp_path / "real.db").exists()

        server.stop()
        server.start()

        assert api.follow(1, 2).status_code == 200
        demo = {"FOLLOWS_DATA_DIR": server.data_dir / "demo"}
        assert "No differences." in run_follows("check", env=demo).stdout
