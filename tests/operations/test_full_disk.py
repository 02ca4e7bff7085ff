"""The server runs on a small disk of its own, in a mount namespace that needs no root."""

import errno
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import requests
from sqlalchemy import select

from follows.db.connection import sql
from follows.db.models import User
from tests.operations.live import Api
from tests.support import programs, servers
from tests.support.processes import FOLLOWS, Served, run_follows
from tests.support.running import Running
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


class Disk:
    """`program` is `follows` as run by someone who has this disk at `path`."""

    def __init__(self, path, holder, megabytes):
        self.path = path
        self.megabytes = megabytes
        self.from_outside = Path(f"/proc/{holder}/root", *path.parts[1:])
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount"]
        self.enter += ["--preserve-credentials"]
        self.program = (*self.enter, *FOLLOWS)

    def fill(self):
        with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
            (self.from_outside / "ballast").write_bytes(bytes(self.megabytes + 1 << 20))

    def make_room(self):
        (self.from_outside / "ballast").unlink()


@contextmanager
def small_disk(path, megabytes):
    script = f'mount -t tmpfs -o size={megabytes}m small "$0" && echo mounted && read -r _'
    command = [programs.require("unshare"), "--map-root-user", "--mount", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, path], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system does not allow a user to mount a tmpfs")
        yield Disk(path, holder.pid, megabytes)


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path, 16) as made:
        yield made


class OnSmallDisk:
    run_as = None

    def prepare(self):
        self.disk = self.mounts.enter_context(small_disk(self.directory, 128))
        # Whoever mounts the disk is root there, and PostgreSQL refuses to run as root.
        as_user = ["unshare", "--map-user=1", "--map-group=1"]
        self.prefix = [*self.disk.enter, *as_user, "env", f"--chdir={self.directory}"]
        super().prepare()


class SmallMariaDB(OnSmallDisk, servers.MariaDB):
    def _shared_options(self):
        as_user = [option for option in super()._shared_options() if option != "--user=root"]
        return [*as_user, "--innodb-log-file-size=8M"]


class SmallPostgreSQL(OnSmallDisk, servers.PostgreSQL):
    pass


@pytest.mark.parametrize("kind", [SmallMariaDB, SmallPostgreSQL])
def test_a_database_server_with_a_full_disk_gives_503_and_loses_nothing(
    kind, tmp_path, monkeypatch
):
    def add_user():
        body = {"name": "Fan", "external_id": secrets.token_hex(120)}
        reply = site.call("POST", "/users", body)
        if reply.status_code == 201:
            stored.append(reply.json["id"])
        return reply

    database, stored = kind(), []
    with (
        ExitStack() as database.mounts,
        database,
        Running(tmp_path, database.create_database("follows")) as site,
    ):
        star, fan = site.new_users(2)
        assert site.follow(fan, star) == 201
        database.disk.fill()

        # The tables have some room left in their own files.
        replies = (add_user() for _ in range(5000))
        refusal = next(reply for reply in replies if reply.status_code != 201)

        assert (refusal.status_code, refusal.json["code"]) == (503, "database-unavailable")
        assert site.call("GET", "/readyz").status_code == 503
        assert "follows_database_writable 0.0" in site.call("GET", "/metrics").text
        assert site.followers(star) == [fan]

        # So that the test need not wait for the last refusal to be forgotten.
        monkeypatch.setattr("follows.db.database.REFUSAL_SECONDS", 0)
        add_user()
        database.disk.make_room()
        assert add_user().status_code == 201
        wait_until(site.is_ready, what="the site to be ready")
        assert site.run(sql.column, select(User.id).order_by(User.id)) == [star, fan, *stored]


def test_a_full_disk_refuses_writes_with_503_and_loses_nothing(disk):
    env = {"FOLLOWS_DATA_DIR": disk.path / "instance"}
    with Served("--open-api", env=env, program=disk.program) as server:
        api = Api(server.url)
        star, *crowd = [api.new_user() for _ in range(30)]
        fans = [api.new_fan(star)]
        disk.fill()

        replies = {fan: api.follow(fan, star) for fan in crowd}

        fans += [fan for fan, reply in replies.items() if reply.status_code == 201]
        refusals = [reply for reply in replies.values() if reply.status_code != 201]
        assert {(reply.status_code, reply.json()["code"]) for reply in refusals} == {
            (503, "database-unavailable")
        }
        assert api.followers(star) == sorted(fans)
        page = requests.get(f"{server.url}/users/1", headers={"Accept": "text/html"}, timeout=30)
        assert page.status_code == 200
        assert "disk is full" in server.output

        disk.make_room()
        fans.append(api.new_fan(star))
        disk.fill()
        server.kill()
        disk.make_room()
        server.start()

        assert api.followers(star) == sorted(fans)
        wait_until(lambda: api.get("/readyz").json()["worker_running"], what="the worker")
        assert "No differences." in server.run("check")
        assert "Traceback" not in server.output


def test_a_backup_to_a_full_disk_says_so_and_keeps_the_last_one(disk, tmp_path_factory):
    site = {"env": {"FOLLOWS_DATA_DIR": tmp_path_factory.mktemp("site")}, "program": disk.program}
    run_follows("user", "create", "ada", check=True, **site)
    run_follows("backup", disk.path / "backup.db", check=True, **site)
    last = (disk.from_outside / "backup.db").read_bytes()
    disk.fill()

    done = run_follows("backup", disk.path / "backup.db", **site)

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "disk is full" in line
    assert (disk.from_outside / "backup.db").read_bytes() == last
    assert {path.name for path in disk.from_outside.iterdir()} == {"backup.db", "ballast"}
