import pytest
from sqlalchemy import update

from follows.db.connection import write
from follows.db.models import MUTUAL, Follow, User


def damage(site, statement):
    site.run(write, lambda connection: connection.run(statement))


@pytest.mark.parametrize(
    ("cache", "about_redis"),
    [
        ("warm", "Checked Redis."),
        ("down", "Redis does not answer, so it could not be checked."),
        ("absent", "Redis is not in use, so it was not checked."),
    ],
)
def test_a_sound_site_passes_and_is_told_whether_redis_was_checked(
    follows, alice, bob, about_redis
):
    alice.follow(bob)
    alice.list("following")

    status, out, _ = follows("check")

    assert status == 0
    assert out.splitlines() == [
        "Checked the counters and mutual states of 3 users.",
        about_redis,
        "No differences.",
    ]


@pytest.mark.every_database
@pytest.mark.parametrize("cache", ["absent"])
def test_wrong_counters_and_states_are_named_and_repaired(follows, site, alice, bob):
    alice.follow(bob)
    damage(site, update(User).where(User.id == bob.id).values(followers_count=7))
    damage(site, update(Follow).values(state=MUTUAL))

    status, out, _ = follows("check")

    assert status == 1
    assert "User 2: followers_count is 7, but there are 1." in out
    assert "User 1: the follow of user 2 is one-way, but marked mutual." in out
    assert bob.counts() == (7, 0)

    assert follows("check", "--repair").status == 0

    assert bob.counts() == (1, 0)
    assert follows("check").status == 0


@pytest.mark.parametrize("cache", ["warm"])
def test_repair_makes_redis_forget_a_wrong_list(follows, site, alice, bob, carol):
    alice.follow(bob)
    bob.list("followers")
    (key,) = site.redis.call("KEYS", f"*:followers:{bob.id}")
    site.redis.call("ZADD", key, 99, alice.id)
    site.keep_up()

    status, out, _ = follows("check")

    assert status == 1
    assert "User 2: the followers list in Redis is wrong." in out

    site.keep_up()
    assert "Repaired 1 difference." in follows("check", "--repair").out

    assert bob.list("followers") == [alice.id]
    assert site.redis.call("ZSCORE", key, alice.id) == 1
