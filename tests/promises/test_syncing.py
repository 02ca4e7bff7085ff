"""On SQLite, a write is on the disk before anyone sees it."""

import sqlite3

import pytest

from follows.db import dialects
from follows.db.connection import current_database, write
from follows.factory import create_app
from follows.settings import Settings
from follows.store.transaction import transactional
from follows.worker import wal
from tests.support.site import Site

FULL = 2


@pytest.fixture
def site(tmp_path):
    """Its own, as it may be left unwritable. SQLite keeps the log beside the link's target."""
    (folder := tmp_path / "site").mkdir()
    (folder / "follows.db").symlink_to(tmp_path / "elsewhere.db")
    made = Site(create_app(Settings(folder, redis_url="")))
    yield made
    made.run(current_database).pool.drop_idle_connections()


def test_every_commit_waits_for_the_disk(site):
    level = transactional(lambda tx: tx.execute("PRAGMA synchronous"))

    assert site.run(level) == [(FULL,)]
    assert site.run(write, lambda connection: connection.execute("PRAGMA synchronous")) == [(FULL,)]


def test_a_write_whose_commit_fails_gets_503_and_is_not_seen(site, alice, bob, monkeypatch):
    def fail(_connection):
        raise sqlite3.OperationalError("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(site.run(current_database).engine.dialect, "do_commit", fail)
        refused = alice.http.post(
            f"{alice.url}/follow",
            json={"followee_id": bob.id},
            headers={"Authorization": f"Bearer {alice.key}"},
        )

    assert refused.status_code == 503
    assert site.visitor.get("/readyz").status_code == 503
    assert bob.counts() == (0, 0)
    assert alice.post(f"{alice.url}/follow", {"followee_id": bob.id}).status_code == 201


def test_the_log_of_a_linked_database_is_kept_short(site, alice, tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "WAL_BYTES", 1)
    assert (tmp_path / "elsewhere.db-wal").stat().st_size

    site.run(wal.keep_short)

    assert sum(log.stat().st_size for log in tmp_path.glob("*-wal")) == 0
