import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from sqlalchemy import select

from follows.db.connection import sql
from follows.db.models import UnfinishedImport
from follows.transfer.writing import in_batches
from tests.support.processes import FOLLOWS, Served, environment
from tests.support.servers import wait_until
from tests.transfer.graphs import pairs_of, users_of

pytestmark = pytest.mark.slow

RING = [(n, 11 + (n - 10) % 6) for n in range(11, 17)]
SOURCE = "".join(f"{one} {other}\n" for one, other in RING)


def stopping_at(stage):
    def progress(now, _done, _total):
        if now == stage:
            raise KeyboardInterrupt

    return progress


def crowd(users):
    """Everyone follows the next twenty."""
    pairs = [(n + 1, (n + step) % users + 1) for step in range(1, 21) for n in range(users)]
    return pairs, "".join(f"{one} {other}\n" for one, other in pairs)


@pytest.mark.every_database
@pytest.mark.parametrize("stage", ["Writing follows", "Building indexes"])
def test_an_interrupted_first_import_has_changed_nothing(site, load, stage):
    with pytest.raises(KeyboardInterrupt):
        load(SOURCE, progress=stopping_at(stage))

    assert (users_of(site), pairs_of(site)) == ({}, [])
    assert load(SOURCE).summary.follows == len(RING)


@pytest.mark.every_database
@pytest.mark.parametrize("renumber", [False, True])
def test_an_interrupted_import_in_batches_goes_on(site, alice, bob, load, monkeypatch, renumber):
    monkeypatch.setattr(in_batches, "BATCH", 2)
    alice.follow(bob)
    for stage in ("Writing users", "Writing follows"):
        with pytest.raises(KeyboardInterrupt):
            load(SOURCE, renumber=renumber, progress=stopping_at(stage))
        assert site.differences() == []
    one, other = pairs_of(site)[1]
    site.service.delete(f"/users/{one}/follow/{other}")

    summary, _ = load(SOURCE, renumber=renumber)

    found = pairs_of(site, by="external_id" if renumber else "id")[1:]
    assert [(int(one), int(other)) for one, other in found] == RING[1:]
    assert (summary.done_earlier, summary.follows, len(users_of(site))) == (2, 4, 9)
    assert site.run(sql.rows, select(UnfinishedImport.fingerprint)) in ([], ())
    assert site.differences() == []


@pytest.mark.every_database
def test_a_sign_up_during_an_import_gets_none_of_its_ids(site, alice, bob, load, monkeypatch):
    monkeypatch.setattr(in_batches, "BATCH", 2)
    alice.follow(bob)
    signed_up = []

    def sign_up(stage, _done, _total):
        if stage == "Writing users":
            signed_up.append(site.person("User 15").id)

    load(SOURCE, progress=sign_up)

    assert signed_up == [17, 18, 19]
    assert pairs_of(site)[1:] == RING


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "terminated"])
def test_a_process_that_is_stopped_goes_on_when_run_again(
    site, alice, bob, load, saved, database_url, tmp_path, stop
):
    alice.follow(bob)
    pairs, source = crowd(500)
    settings = {"DATABASE_URL": database_url, "REDIS_URL": "", "TMPDIR": tmp_path}
    command = [*FOLLOWS, "import", "--merge", saved(source)]
    with subprocess.Popen(command, env=environment(settings), stderr=subprocess.PIPE) as process:
        wait_until(lambda: site.run(sql.scalar, select(UnfinishedImport.follows_done)), 60)
        os.kill(process.pid, stop)
        said = process.stderr.read().decode()
    if stop == signal.SIGTERM:
        assert "Run the same command again" in said
        assert not list(tmp_path.glob("follows-import-*"))

    assert load(source, merge=True).summary.done_earlier > 0
    assert pairs_of(site) == pairs
    assert site.differences() == []


@pytest.mark.every_database
def test_a_running_site_takes_writes_during_an_import(
    site, cast, saved, database_url, redis_server
):
    pairs, source = crowd(150)
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {site.service.key}"
    settings = {"DATABASE_URL": database_url, "REDIS_URL": redis_server.url}
    with session, Served(env=settings, workers=1) as server, ThreadPoolExecutor() as pool:
        session.post(f"{server.url}/users/2/blocks", json={"user_id": 3})
        running = pool.submit(server.run, "import", "--merge", saved(source))
        statuses = set()
        while not running.done():
            made = session.post(f"{server.url}/users/2/follow", json={"followee_id": 1})
            read = session.get(f"{server.url}/users/1/followers")
            ended = session.delete(f"{server.url}/users/2/follow/1")
            statuses.add((made.status_code, read.status_code, ended.status_code))

        assert "1 follow across a block" in running.result()
        assert statuses == {(201, 200, 204)}
        wait_until(lambda: session.get(f"{server.url}/users/1/followers").json()["count"] == 20)
        assert server.run("check").endswith("Checked Redis.\nNo differences.")
    assert set(pairs_of(site)) == set(pairs) - {(2, 3)}
