"""On SQLite, a write waits for the disk after its turn and before its reply."""

import errno
import os
from pathlib import Path

import pytest

from follows.accounts.callers import Actor
from follows.db import dialects
from follows.db.connection import current_database, write
from follows.db.sqlite import wal, writer_queue
from follows.factory import create_app
from follows.graph import following
from follows.settings import Settings
from tests.support.site import Site

FULL = 2


@pytest.fixture
def site(tmp_path):
    """Its own, as it may be left unwritable. SQLite keeps the log beside the link's target."""
    (folder := tmp_path / "site").mkdir()
    (folder / "follows.db").symlink_to(tmp_path / "elsewhere.db")
    made = Site(create_app(Settings(folder, redis_url="")))
    yield made
    made.run(current_database).drop_idle_connections()


def test_the_log_is_synced_after_the_commit_while_the_next_writer_has_its_turn(
    site, alice, bob, carol, monkeypatch
):
    synced = []

    def sync(file):
        synced.append(Path(file.name).name)
        if len(synced) == 1:
            assert following.follow(Actor(alice.id), bob.id) == "already-following"
            assert following.follow(Actor(carol.id), bob.id) == "followed"
        os.fsync(file)

    monkeypatch.setattr(writer_queue, "_sync", sync)
    alice.follow(bob)

    # The repeat too, whose 200 vouches for the first.
    assert synced == ["elsewhere.db-wal"] * 3
    assert bob.counts() == (2, 0)


def test_a_write_that_the_disk_does_not_confirm_gets_503(site, alice, bob, monkeypatch):
    def fail(_file):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(writer_queue, "_sync", fail)
        refused = alice.post(f"{alice.url}/follow", {"followee_id": bob.id})

    assert refused.status_code == 503
    assert site.visitor.get("/readyz").status_code == 503
    assert alice.post(f"{alice.url}/follow", {"followee_id": bob.id}).status_code == 200


def test_other_writes_such_as_numbering_events_are_synced_before_anyone_sees_them(site, alice, bob):
    site.run(following.follow, Actor(alice.id), bob.id)

    assert site.run(write, lambda connection: connection.execute("PRAGMA synchronous")) == [(FULL,)]


def test_the_log_of_a_linked_database_is_kept_short(site, alice, tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "WAL_BYTES", 1)
    assert (tmp_path / "elsewhere.db-wal").stat().st_size

    site.run(wal.keep_short)

    assert sum(log.stat().st_size for log in tmp_path.glob("*-wal")) == 0
