import pytest

from follows.common import clock

pytestmark = pytest.mark.every_database


def unread(person):
    return [item["id"] for item in person.read(f"{person.url}/activity")["items"] if item["unread"]]


def test_notices_stay_unread_until_marked(alice, bob, carol):
    bob.follow(alice)
    assert unread(alice) == unread(alice) == [2]

    alice.post("/users/1/activity/read")
    carol.follow(alice)

    assert (unread(alice), alice.list("activity")) == ([3], [3, 2])


def test_one_pair_makes_one_notice_a_week(alice, bob, pass_time):
    def follow_again_after(days):
        alice.post("/users/1/activity/read")
        bob.unfollow(alice)
        pass_time(days * clock.DAY)
        bob.follow(alice)
        return unread(alice)

    bob.follow(alice)

    assert (follow_again_after(6), follow_again_after(2)) == ([], [2])


def test_the_history_has_the_count_at_the_end_of_each_day(site, alice, bob, carol, pass_time):
    site.connect([(bob, alice), (carol, alice)])
    pass_time(2 * clock.DAY)
    bob.unfollow(alice)
    site.catch_up()

    days = alice.read("/users/1/history")["items"]

    assert [day["followers_count"] for day in days] == [0] * 27 + [2, 2, 1]
