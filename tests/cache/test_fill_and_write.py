"""Each test needs one rule of reading, filling or writing, and fails without it."""

import pytest

from follows.cache import helper
from follows.db.records import Window
from follows.store import reads

PREFIX = "follows:test:{0}:"


def test_a_write_is_applied_to_the_cached_list_in_place(rig):
    rig.follow(2, 1)
    rig.warm(1)

    rig.follow(3, 1)
    rig.unfollow(2, 1)

    rig.keep_up()
    assert rig.cached_followers(1) == [3]


def test_only_the_first_reader_to_miss_may_fill(rig):
    rig.keep_up()
    rig.begin_fill(1)

    assert rig.run(rig.cache.page, 1, "followers", Window()) is None


def test_a_write_cancels_the_fill_that_read_before_it(rig):
    store = rig.begin_fill(1)

    rig.follow(2, 1)
    store()

    assert rig.followers(1) == [2]


def test_a_cancelled_fill_cannot_use_the_permit_of_a_later_one(rig):
    store_old = rig.begin_fill(1)
    rig.follow(2, 1)
    rig.begin_fill(1)

    store_old()

    assert rig.followers(1) == [2]


def test_a_reader_that_died_with_the_permit_holds_nobody_up_for_good(rig, redis):
    rig.begin_fill(1)
    assert 0 < redis.call("PTTL", PREFIX + "user:1") <= 2000

    redis.call("HINCRBY", PREFIX + "user:1", "permit_ends", -2000)

    rig.warm(1)


def test_a_write_that_overtakes_another_drops_the_entry(rig):
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    rig.follow(3, 1)

    assert rig.followers(1) == [3, 2]


def test_a_write_that_arrives_again_late_changes_nothing(rig):
    rig.warm(1)
    with rig.holding_back_writes() as held:
        rig.follow(2, 1)
    rig.cache.write(held[0])
    rig.unfollow(2, 1)

    rig.cache.write(held[0])

    rig.keep_up()
    assert rig.cached_followers(1) == []


def test_a_repeat_is_read_back_even_while_the_first_write_is_on_its_way(rig):
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    rig.follow(2, 1)

    assert rig.followers(1) == [2]


def test_a_fill_at_a_newer_version_drops_the_other_lists(rig):
    rig.warm(1)
    with rig.holding_back_writes():
        rig.follow(2, 1)

    rig.run(reads.page, 1, "following", Window())

    assert rig.followers(1) == [2]


def test_an_evicted_set_is_unknown_and_not_empty(rig, redis):
    rig.follow(2, 1)
    rig.warm(1)

    redis.call("DEL", PREFIX + "followers:1")

    assert rig.followers(1) == [2]


def test_a_write_does_not_start_an_evicted_set_again(rig, redis):
    rig.follow(2, 1)
    rig.warm(1)
    redis.call("DEL", PREFIX + "followers:1")

    rig.follow(3, 1)

    assert rig.followers(1) == [3, 2]


@pytest.mark.parametrize("reaches_redis", [True, False])
def test_a_card_that_outlived_its_evicted_hash_goes_at_the_next_change(rig, redis, reaches_redis):
    rig.warm(1)
    redis.call("DEL", PREFIX + "user:1")

    with rig.holding_back_writes() as held:
        rig.follow(2, 1)
    rig.cache.write(held[0]) if reaches_redis else rig.keep_up()

    assert rig.run(reads.active_profile, 1).followers_count == 1


def test_an_evicted_card_is_read_from_sql(rig, redis):
    rig.follow(2, 1)
    rig.warm(1)

    redis.call("DEL", *redis.call("KEYS", PREFIX + "card:*"))

    _, page = rig.run(reads.page, 1, "followers", Window())
    assert (page.count, [entry.card.name for entry in page.entries]) == (1, ["Fan 1"])


def test_a_change_also_removes_the_card_of_an_earlier_epoch(rig, redis):
    rig.warm(1)
    redis.call("DEL", PREFIX + "marker")
    rig.keep_up()

    rig.follow(2, 1)

    assert redis.call("KEYS", PREFIX + "card:*:1") == []


def test_what_has_dropped_off_a_full_set_is_read_from_sql(rig, monkeypatch):
    monkeypatch.setattr(helper, "LIST_CAPACITY", 2)
    rig.warm(1)

    for fan in (2, 3, 4):
        rig.follow(fan, 1)

    rig.keep_up()
    assert rig.cached_followers(1) == [4, 3]
    assert rig.run(rig.cache.member, 1, "followers", 2) is None
    assert rig.followers(1) == [4, 3, 2]


def test_every_key_expires(rig, redis):
    rig.warm(1)
    rig.warm(2)
    rig.follow(2, 1)
    rig.begin_fill(3)

    keys = redis.call("KEYS", "*")

    assert len(keys) >= 4
    assert [key for key in keys if redis.call("PTTL", key) == -1] == []
