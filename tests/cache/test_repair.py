"""Each test needs one rule of the marker, the repair or the epoch, and fails without it."""

from contextlib import contextmanager

import pytest
from sqlalchemy import delete, update

from follows.cache import markers
from follows.db import events
from follows.db.connection import current_database, write
from follows.db.models import Event, Follow, LogState, User
from follows.factory import CHORES, JOB_KINDS
from follows.operations import check
from follows.worker import lease, repair
from follows.worker.background import Worker

MARKER = "follows:test:{0}:marker"


def test_repair_drops_an_entry_that_missed_a_write(rig):
    rig.warm(1)
    rig.warm(3)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    rig.keep_up()

    assert rig.followers(1) == [2]
    assert rig.cached_followers(3) == []


def test_repair_cancels_a_fill_that_read_before_a_lost_write(rig):
    store = rig.begin_fill(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    rig.keep_up()
    store()

    assert rig.followers(1) == [2]


@pytest.mark.parametrize("shift", [-1500, 60_000], ids=["old", "from the future"])
def test_redis_is_not_believed_without_a_recent_marker(rig, redis, shift):
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    redis.call("HINCRBY", MARKER, "began", shift)

    assert rig.followers(1) == [2]


def test_a_marker_is_as_old_as_the_start_of_its_pass(rig):
    seen = rig.marker()
    long_ago = seen._replace(read_at=seen.read_at - 1500)
    rig.warm(1)

    slow_pass = markers.Advance(long_ago._replace(last_pass=rig.marker().last_pass), *seen[2:5], {})
    markers.advance(rig.client, [slow_pass])

    assert rig.cached_followers(1) is None


def test_a_lost_marker_makes_every_entry_cold(rig, redis):
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    redis.call("DEL", MARKER)
    rig.keep_up()

    assert rig.followers(1) == [2]


def test_a_restored_redis_is_brought_up_to_date_and_stays_warm(rig, redis):
    rig.warm(1)
    rig.warm(3)
    snapshot = _dump(redis)
    rig.follow(2, 1)
    rig.keep_up()

    _restore(redis, snapshot)
    rig.keep_up()

    assert rig.followers(1) == [2]
    assert rig.cached_followers(3) == []


def test_a_pass_does_not_vouch_for_a_redis_that_was_restored_under_it(rig, redis, monkeypatch):
    rig.warm(1)
    snapshot = _dump(redis)
    rig.follow(2, 1)
    rig.keep_up()

    with monkeypatch.context() as patch:
        patch.setattr(events, "number_committed", lambda: _restore(redis, snapshot))
        rig.keep_up()
    rig.keep_up()

    assert rig.followers(1) == [2]


def test_a_reset_event_makes_every_entry_cold(rig):
    rig.warm(1)
    _execute(rig, update(User).where(User.id == 1).values(name="Imported"))

    rig.run(write, events.append_reset)
    rig.keep_up()

    assert rig.cached_followers(1) is None


def test_a_gap_too_long_to_replay_makes_every_entry_cold(rig, monkeypatch):
    monkeypatch.setattr(repair, "LONGEST_REPLAY", 1)
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(3, 4)
        rig.follow(2, 1)

    rig.keep_up()

    assert rig.followers(1) == [2]


def test_a_log_that_reached_the_same_position_by_other_events_is_not_trusted(rig):
    with _database_put_back(rig):
        rig.follow(2, 1)
        rig.warm(1)
    rig.follow(3, 4)

    rig.keep_up()

    assert rig.followers(1) == []


def test_a_new_worker_does_not_trust_a_marker_from_before_its_time(rig, redis):
    rig.warm(1)
    with _database_put_back(rig):
        rig.follow(2, 1)
    redis.call("HINCRBY", MARKER, "began", -1)

    _take_over(rig, _new_worker(rig))

    assert rig.followers(1) == []


def test_a_worker_that_meets_another_database_server_does_not_trust_the_marker(rig, redis):
    rig.warm(1)
    with _database_put_back(rig):
        rig.follow(2, 1)
    redis.call("HINCRBY", MARKER, "began", -1)

    rig.run(current_database).changes_of_server += 1
    rig.keep_up()

    assert rig.followers(1) == []


def test_a_worker_that_stood_by_takes_over_with_the_cache_warm(rig):
    second = _new_worker(rig)
    rig.keep_up()
    rig.run(second.keep_up)
    rig.warm(1)

    _take_over(rig, second)

    assert rig.cached_followers(1) == []


def test_check_waits_for_a_write_on_its_way_but_reports_one_that_never_comes(rig, monkeypatch):
    rig.warm(1)
    rig.warm(3)
    with rig.holding_back_writes() as held:
        rig.follow(2, 1)
        rig.follow(4, 3)
    monkeypatch.setattr(check.time, "sleep", lambda _: rig.cache.write(held[0]))

    assert rig.run(check.cache_differences) == [(3, "the entry in Redis is out of date")]


def _new_worker(rig):
    return Worker(rig.site.app, rig.cache, JOB_KINDS, CHORES)


def _take_over(rig, worker):
    before = rig.run(lease.current).holder
    _execute(rig, update(lease.WorkerLease).values(expires_at=0))
    rig.run(worker.keep_up)
    assert rig.run(lease.current).holder != before


@contextmanager
def _database_put_back(rig):
    """Undoes the block in SQL alone. There must be no follow before it."""
    head = rig.run(events.bounds).head
    yield
    _execute(
        rig,
        delete(Follow),
        update(User).values(followers_count=0, following_count=0, version=1),
        delete(Event).where(Event.position.is_(None) | (Event.position > head)),
        update(LogState).values(head=head),
    )


def _execute(rig, *statements):
    rig.run(write, lambda connection: [connection.run(statement) for statement in statements])


def _dump(redis):
    return {key: redis.call("DUMP", key) for key in redis.call("KEYS", "*")}


def _restore(redis, snapshot):
    redis.call("FLUSHALL")
    for key, value in snapshot.items():
        redis.call("RESTORE", key, 60_000, value)
