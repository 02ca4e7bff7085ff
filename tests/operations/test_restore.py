"""Backups of a site that is being written to, and what a restore does to those who used it."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import make_url

from tests.operations.live import Api, repeating, use_link
from tests.support import programs
from tests.support.processes import Served
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


class Users:
    """A service, a signed-in user who gains followers, and an unused link."""

    def __init__(self, server):
        self.api = Api(server.url, server.run("key", "create", "tests"))
        self.star = self.api.new_user("Star")
        self.session = use_link(self.link())
        self.unused_link = self.link()

    def link(self):
        return self.api.call("POST", f"/users/{self.star}/sign-in-link").json()["url"]

    def new_fan(self):
        return self.api.new_fan(self.star)

    def followers(self):
        return [fan["id"] for fan in self.api.get(self.followers_page).json()["items"]]

    @property
    def followers_page(self):
        return f"/users/{self.star}/followers?limit=1000"

    def position(self):
        return self.api.get("/events/head").json()["position"]

    def warm_the_cache(self, redis):
        def is_cached():
            self.followers()
            return redis.call("KEYS", f"*:followers:{self.star}")

        wait_until(is_cached, what="the list to be cached")

    def notice_a_restore(self, positions):
        """`positions` were read before it."""
        with self.session:
            assert self.session.get(f"{self.api.url}/users/{self.star}/blocks").status_code == 401
        assert Api(self.unused_link).get("").status_code == 410
        replies = [self.api.get(f"/events?after={position}") for position in (0, *positions)]
        assert {reply.status_code for reply in replies} == {410}

        fan = self.new_fan()
        events = self.api.get(f"/events?after={replies[-1].json()['position']}").json()["items"]
        assert (events[-1]["type"], events[-1]["follower_id"]) == ("follow.created", fan)


@pytest.fixture
def redis(redis_server):
    redis_server.call("FLUSHALL")
    return redis_server


def followers_in(path):
    with closing(sqlite3.connect(path)) as database:
        ids = [row[0] for row in database.execute("SELECT follower_id FROM follows ORDER BY id")]
        (count,) = database.execute("SELECT followers_count FROM users WHERE id = 1").fetchone()
    assert count == len(ids)
    return ids


def test_sqlite_is_backed_up_and_restored_while_it_is_written_to(redis, tmp_path):
    backup = tmp_path / "backup.db"
    with Served(env={"REDIS_URL": redis.url}) as server:
        users = Users(server)
        with repeating(users.new_fan) as fans:
            before_backup, early = list(fans), users.position()
            server.run("backup", backup)
        fans.append(users.new_fan())
        saved = followers_in(backup)
        assert saved == fans[: len(saved)]
        assert len(before_backup) <= len(saved) < len(fans)

        users.warm_the_cache(redis)
        late = users.position()
        with repeating(users.api.new_user) as newcomers:
            server.run("restore", backup)

        assert users.followers() == saved[::-1]
        users.notice_a_restore([early, late])
        assert "No differences." in server.run("check")

        replaced = server.data_dir / "follows.db.before-restore-1"
        assert followers_in(replaced) == fans
        in_either = set()
        for path in (replaced, server.data_dir / "follows.db"):
            with closing(sqlite3.connect(path)) as database:
                in_either |= {row[0] for row in database.execute("SELECT id FROM users")}
        assert len(set(newcomers)) == len(newcomers)
        assert set(newcomers) <= in_either


def mariadb_client(program, url, *options, **files):
    url = make_url(url)
    where = ["--no-defaults", "-h", url.host, "-P", str(url.port), "-u", url.username]
    subprocess.run([programs.require(program), *where, *options, url.database], check=True, **files)


def dump(engine, url, path):
    """With the options in docs/backup.md, as is `load`."""
    if engine == "mariadb":
        with path.open("w") as file:
            mariadb_client("mariadb-dump", url, "--single-transaction", "--hex-blob", stdout=file)
    else:
        options = ["--format=custom", f"--file={path}", url]
        subprocess.run([programs.require("pg_dump"), *options], check=True)


def load(engine, url, path):
    if engine == "mariadb":
        with path.open() as file:
            mariadb_client("mariadb", url, stdin=file)
    else:
        options = ["--no-owner", "--single-transaction", f"--dbname={url}", path]
        subprocess.run([programs.require("pg_restore"), *options], check=True)


@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
def test_a_native_dump_is_made_safe_to_serve(engine, new_database, redis, tmp_path):
    with Served(env={"DATABASE_URL": new_database(), "REDIS_URL": redis.url}) as server:
        users = Users(server)
        far_from_ascii = users.api.new_user("Zoë 李 🌱")
        with repeating(users.new_fan) as fans:
            before_dump, early = list(fans), users.position()
            dump(engine, server.env["DATABASE_URL"], tmp_path / "dump")
        fans.append(users.new_fan())
        users.warm_the_cache(redis)
        late = users.position()
        server.stop()

        server.env["DATABASE_URL"] = new_database()
        load(engine, server.env["DATABASE_URL"], tmp_path / "dump")
        server.run("restore")
        server.start()

        restored = users.followers()[::-1]
        assert restored == fans[: len(restored)]
        assert len(before_dump) <= len(restored) < len(fans)
        assert users.api.get(f"/users/{far_from_ascii}").json()["name"] == "Zoë 李 🌱"
        users.notice_a_restore([early, late])
        assert "No differences." in server.run("check")
