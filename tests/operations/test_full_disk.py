"""The server runs on a small disk of its own, in a mount namespace that needs no root."""

import errno
import subprocess
from pathlib import Path

import pytest
import requests

from tests.operations.live import Api
from tests.support import programs
from tests.support.processes import FOLLOWS, Served, run_follows
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


class Disk:
    """`program` is `follows` as run by someone who has this disk at `path`."""

    def __init__(self, path, holder):
        self.path = path
        self.from_outside = Path(f"/proc/{holder}/root", *path.parts[1:])
        enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        self.program = (*enter, *FOLLOWS)

    def fill(self):
        with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
            (self.from_outside / "ballast").write_bytes(bytes(17 << 20))

    def make_room(self):
        (self.from_outside / "ballast").unlink()


@pytest.fixture
def disk(tmp_path):
    script = 'mount -t tmpfs -o size=16m small "$0" && echo mounted && read -r _'
    command = [programs.require("unshare"), "--map-root-user", "--mount", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, tmp_path], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system does not allow a user to mount a tmpfs")
        yield Disk(tmp_path, holder.pid)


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
