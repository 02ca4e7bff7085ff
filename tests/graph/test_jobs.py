import pytest

from follows.db.faults import database_busy
from follows.graph import settling
from follows.store import jobs


@pytest.fixture
def locked_out(monkeypatch):
    """The ids of the users whose jobs cannot get their locks."""
    ids, settle = set(), settling.settle

    def settle_unless_locked_out(tx, user_ids):
        if ids.intersection(user_ids):
            raise database_busy()
        return settle(tx, user_ids)

    monkeypatch.setattr(settling, "settle", settle_unless_locked_out)
    return ids


def test_a_job_that_waits_for_a_lock_holds_up_no_other(site, cast, locked_out, monkeypatch):
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 0)
    alice, bob, carol = cast
    site.connect([(carol, alice), (carol, bob)])
    locked_out.add(alice.id)
    for person in (alice, bob):
        person.delete(person.url)

    site.catch_up()

    assert carol.list("following") == [alice.id]


def test_the_worker_takes_a_small_job_only_once_it_is_abandoned(
    site, alice, bob, locked_out, pass_time
):
    bob.follow(alice)
    locked_out.add(alice.id)
    assert alice.delete(alice.url).status_code == 202
    locked_out.clear()

    pass_time(-60)
    site.catch_up()
    assert bob.counts() == (0, 1)

    pass_time(120)
    site.catch_up()
    assert bob.counts() == (0, 0)
